description: MovieLens latest-small (GroupLens), any edition
source: Unpack ml-latest-small.zip from https://grouplens.org/datasets/movielens/ into data/.
ratings:
  path: ml-latest-small/ratings.csv
  user: userId
  item: movieId
  scale: [0.5, 5]
  columns: {timestamp: date}
items:
  path: ml-latest-small/movies.csv
  key: movieId
  columns:
    title: text
    year: {type: number, from: title, extract: '\((\d{4})\)$'}
    genres: {type: labels, missing: [(no genres listed)]}
lookups:
  # Users tag a film when they rate it, so tags can carry something of a test rating.
  - path: ml-latest-small/tags.csv
    key: movieId
    join_on: item
    columns:
      tags: {type: text, from: tag, aggregate: list}
