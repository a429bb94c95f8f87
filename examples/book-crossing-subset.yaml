description: Side features of the Book-Crossing subset
data: book-crossing-subset

features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  age: {type: number, column: age}
  location: {type: labels, column: location, max_levels: 20}
  author: {type: category, column: author}
  year: {type: number, column: year}
  genres: {type: labels, column: genres, max_levels: 20}
  description: {type: text, column: description}
  user-mean: {type: statistic, of: user, statistic: mean}
  item-mean: {type: statistic, of: item, statistic: mean}

feature_sets:
  ids: &ids [user-id, item-id]
  all: [*ids, age, location, author, year, genres, description, user-mean, item-mean]

algorithms: [mean, linear, svd, bayesian-fm]
