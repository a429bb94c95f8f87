description: MovieLens-1M (GroupLens)
source: Unpack ml-1m.zip from https://grouplens.org/datasets/movielens/ into data/.
substitute: ml-1m-rebuilt
ratings:
  path: ml-1m/ratings.dat
  separator: "::"
  header: [user, item, rating, timestamp]
  scale: [1, 5]
  columns: {timestamp: date}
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
