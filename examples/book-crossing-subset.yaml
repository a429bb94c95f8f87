description: The Book-Crossing subset of caserec/Datasets-for-Recommender-Systems, with genres and blurbs joined by ISBN
data:
  ratings: {path: book-crossing/book_ratings.dat, scale: [1, 10]}
  users:
    path: book-crossing/users_info.dat
    key: User-ID
    columns:
      location: {type: labels, separator: ","}
      age: {type: number, range: [5, 100]}
  items:
    path: book-crossing/items_info.dat
    key: Book_ID
    trust_first: 2  # in 973 rows a semicolon became a tab, which shifts every later field
    columns:
      isbn: text
      author: {type: text, from: Book-Author}
      year: {type: number, from: Year-Of-Publication, missing: [0]}
  lookups:
    - path: book-lookups/books_with_genres.csv  # goodbooks-10k with scraped genres
      key: isbn
      join_on: isbn
      match: {pad: 10}  # its ISBNs have lost their leading zeros
      columns:
        genres: {type: labels, from: genre, separator: ","}
    - path: book-lookups/books_cleaned.csv  # Google Books descriptions
      key: isbn10
      join_on: isbn
      columns: {description: text}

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
