description: Every algorithm on ten times the ratings
data:
  name: ml-1m
  # A copy of the ratings as user, item and rating, with no timestamps.
  ratings: {path: ml-1m/ratings_rebuilt.csv.gz, user: userID, item: movieID, scale: [1, 5]}
  users:
    path: ml-1m/users.dat
    separator: "::"
    header: [user, gender, age, occupation, zip]
    key: user
    columns: {gender: text, age: number, occupation: text}
  items:
    path: ml-1m/movies.dat
    separator: "::"
    encoding: latin-1
    header: [item, title, genres]
    key: item
    columns: {genres: labels}

features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  genre: {type: labels, column: genres}
  age: {type: number, column: age}
  gender: {type: category, column: gender}
  occupation: {type: category, column: occupation}
  user-mean: {type: statistic, of: user, statistic: mean}
  item-mean: {type: statistic, of: item, statistic: mean}

feature_sets:
  all: [user-id, item-id, genre, age, gender, occupation, user-mean, item-mean]

algorithms:
  [mean, linear, knn, random-forest, hist-gradient-boosting, xgboost, auto-sklearn, h2o, flaml, svd, svdpp,
   knn-baseline, user-user, item-item, als, svdpp-adam, wide-deep, din, bayesian-fm]
