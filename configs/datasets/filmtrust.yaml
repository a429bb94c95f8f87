description: FilmTrust (Guo et al.), which has ratings only
source: Copy ratings.txt from MaJingMusShuang/pyRec_v7 on GitHub to data/filmtrust/.
ratings: {path: filmtrust/ratings.txt, header: [user, item, rating], scale: [0.5, 4]}
