data: uci-restaurant
split: {repeats: 3}
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  birth-year: {type: number, column: birth_year}
  budget: {type: category, column: budget}
  transport: {type: category, column: transport}
  drinking: {type: category, column: drink_level}
  liked-cuisines: {type: labels, column: liked_cuisines, max_levels: 10}
  price: {type: category, column: price}
  alcohol: {type: category, column: alcohol}
  cuisines: {type: labels, column: cuisines, max_levels: 10}
feature_sets:
  all: [user-id, item-id, birth-year, budget, transport, drinking, liked-cuisines, price, alcohol, cuisines]
algorithms: [probe, ridge]
