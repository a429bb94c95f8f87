description: MovieLens-1M with its ratings as user, item and rating alone
source: Write the ratings of ml-1m to data/ml-1m/ratings_rebuilt.csv.gz, with the header userID,movieID,rating.
caveat: The ratings are a copy without timestamps that was not compared with the original.
ratings: {path: ml-1m/ratings_rebuilt.csv.gz, user: userID, item: movieID, scale: [1, 5]}
users:
  path: ml-1m/users.dat
  separator: "::"
  header: [user, gender, age, occupation, zip]
  key: user
  columns: {gender: text, age: number, occupation: text, zip: text}
items:
  path: ml-1m/movies.dat
  separator: "::"
  encoding: latin-1
  header: [item, title, genres]
  key: item
  columns:
    title: text
    year: {type: number, from: title, extract: '\((\d{4})\)$'}
    genres: labels
