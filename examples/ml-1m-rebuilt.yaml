description: Every algorithm on ten times the ratings
data: ml-1m-rebuilt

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
