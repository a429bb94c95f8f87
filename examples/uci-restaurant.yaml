description: Restaurant and consumer data (Vargas-Govea et al., UCI), with text ids, gaps and one-to-many tables
data:
  # food_rating and service_rating are given with the rating, so they are not read.
  ratings: {path: uci-restaurant/rating_final.csv, user: userID, item: placeID, scale: [0, 2]}
  users:
    path: uci-restaurant/userprofile.csv
    key: userID
    missing: ["?"]
    columns: {birth_year: number, budget: text, transport: text, drink_level: text}
  items:
    path: uci-restaurant/geoplaces2.csv
    key: placeID
    missing: ["?"]
    columns: {price: text, alcohol: text, name: text}
  lookups:
    - path: uci-restaurant/usercuisine.csv
      key: userID
      join_on: user
      columns:
        liked_cuisines: {type: text, from: Rcuisine, aggregate: list}
    - path: uci-restaurant/chefmozcuisine.csv
      key: placeID
      join_on: item
      columns:
        cuisines: {type: text, from: Rcuisine, aggregate: list}
    - path: uci-restaurant/chefmozaccepts.csv
      key: placeID
      join_on: item
      columns:
        ways_to_pay: {type: text, from: Rpayment, aggregate: count}

features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  generation: {type: category, column: birth_year, bins: 4}
  budget: {type: category, column: budget}
  transport: {type: category, column: transport}
  drinking: {type: category, column: drink_level}
  liked-cuisines: {type: labels, column: liked_cuisines, max_levels: 10}
  price: {type: category, column: price}
  alcohol: {type: category, column: alcohol}
  name: {type: text, column: name, max_terms: 10}
  cuisines: {type: labels, column: cuisines, max_levels: 10}
  ways-to-pay: {type: number, column: ways_to_pay}
  user-mean: {type: statistic, of: user, statistic: mean}
  item-mean: {type: statistic, of: item, statistic: mean}

feature_sets:
  ids: &ids [user-id, item-id]
  all: [*ids, generation, budget, transport, drinking, liked-cuisines, price, alcohol, name, cuisines, ways-to-pay,
        user-mean, item-mean]

algorithms:
  [mean, linear, knn, random-forest, hist-gradient-boosting, xgboost, auto-sklearn, h2o, flaml, svd, svdpp,
   knn-baseline, user-user, item-item, als, svdpp-adam, wide-deep, din, bayesian-fm]
