description: FilmTrust (Guo et al.), which has ratings only
ratings: {path: filmtrust/ratings.txt, header: [user, item, rating], scale: [0.5, 4]}
