data: {extends: complete-journey, interactions: {count: quantity, core: 20}}
top_n: {time: timestamp, users: 500}
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  timestamp: {type: date, column: timestamp}
  age: {type: category, column: age}
  brand: {type: category, column: brand}
  category: {type: category, column: product_category, max_levels: 300}
feature_sets:
  all: [user-id, item-id, timestamp, age, brand, category]
algorithms: [probe, lightgbm-ranker]
