description: Book-Crossing (Ziegler et al.)
source: Unpack BX-CSV-Dump.zip of Ziegler et al. (2005) into data/book-crossing/.
ratings:
  <<: &layout {separator: ";", encoding: latin-1, escape: "\\", missing: ["NULL"]}
  path: book-crossing/BX-Book-Ratings.csv
  user: User-ID
  item: ISBN
  rating: Book-Rating
  scale: [1, 10]
  unrated: [0]  # 0 marks a book that was listed but not rated
users:
  <<: *layout
  path: book-crossing/BX-Users.csv
  key: User-ID
  columns:
    location: {type: labels, separator: ","}
    age: {type: number, range: [5, 100]}
items:
  <<: *layout
  path: book-crossing/BX-Books.csv
  key: ISBN
  match: {}  # a few ISBNs stand twice, in different letter case
  columns:
    title: {type: text, from: Book-Title}
    author: {type: text, from: Book-Author}
    year: {type: number, from: Year-Of-Publication, range: [1, 2005]}
    publisher: text
