data: {extends: book-crossing-subset, lookups: []}
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  age: {type: number, column: age}
  location: {type: labels, column: location, max_levels: 1000}
  author: {type: category, column: author, max_levels: 1000}
  year: {type: number, column: year}
  title: {type: text, column: title, numbers: false, max_terms: 1000}
feature_sets:
  all: [user-id, item-id, age, location, author, year, title]
algorithms: [probe, ridge]
