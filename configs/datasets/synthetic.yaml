description: 6,000 seeded synthetic ratings in which genre, age and income matter and occupation does not
caveat: Synthetic data.
synthetic_seed: 1
ratings: {path: ratings.csv, scale: [1, 5], columns: {timestamp: number}}
users: {path: users.csv, key: user, columns: {age: number, occupation: text, zip: text}}
items: {path: items.csv, key: item, columns: {genres: labels}}
lookups:
  - {path: incomes.csv, key: zip, join_on: zip, columns: {income: number}}
