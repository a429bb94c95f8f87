data: movietweetings
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  timestamp: {type: date, column: timestamp}
  year: {type: number, column: year}
  genre: {type: labels, column: genres}
  title: {type: text, column: title, numbers: false, max_terms: 1000}
feature_sets:
  all: [user-id, item-id, timestamp, year, genre, title]
algorithms: [probe, ridge]
