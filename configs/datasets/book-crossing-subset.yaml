description: The Book-Crossing subset of caserec/Datasets-for-Recommender-Systems, with genres and blurbs by ISBN
source: Copy the BookCrossing folder of caserec/Datasets-for-Recommender-Systems on GitHub to data/book-crossing/. data/README.md names the lookups.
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
    title: {type: text, from: Book-Title}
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
