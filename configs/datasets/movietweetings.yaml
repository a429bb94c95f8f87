description: MovieTweetings (Dooms et al., 2013), the snapshot of 100,000 ratings
source: Copy ratings.dat and movies.dat of the 100K snapshot in sidooms/MovieTweetings on GitHub to data/movietweetings/.
ratings:
  path: movietweetings/ratings.dat
  separator: "::"
  header: [user, item, rating, timestamp]
  scale: [0, 10]
  columns: {timestamp: date}
items:
  path: movietweetings/movies.dat
  separator: "::"
  header: [item, title, genres]
  key: item
  columns:
    title: text
    year: {type: number, from: title, extract: '\((\d{4})\)$'}
    genres: labels
