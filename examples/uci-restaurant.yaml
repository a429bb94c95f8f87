description: Restaurant and consumer data (Vargas-Govea et al., UCI), with text ids, gaps and one-to-many tables
data: uci-restaurant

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
