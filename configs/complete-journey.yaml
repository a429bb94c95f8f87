# yaml-language-server: $schema=featquant.schema.json
description: Which features find the products that a household will buy for the first time
data: complete-journey
split: {type: time, column: timestamp, folds: 3}
top_n: {time: timestamp}
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  timestamp: {type: date, column: timestamp}
  age: {type: category, column: age}
  income: {type: category, column: income}
  home-ownership: {type: category, column: home_ownership}
  household-size: {type: category, column: household_size}
  children: {type: category, column: kids_count}
  department: {type: category, column: department}
  brand: {type: category, column: brand}
  category: {type: category, column: product_category, max_levels: 300}
  manufacturer: {type: category, column: manufacturer_id, max_levels: 300}
feature_sets:
  ids: &ids [user-id, item-id]
  all: [*ids, timestamp, age, income, home-ownership, household-size, children, department, brand, category, manufacturer]
algorithms: [popular, probe]
