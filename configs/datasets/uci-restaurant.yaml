description: Restaurant and consumer data (Vargas-Govea et al.)
source: Unpack "Restaurant & consumer data" from the UCI Machine Learning Repository into data/uci-restaurant/.
# food_rating and service_rating are given with the rating, so they are not read.
ratings: {path: uci-restaurant/rating_final.csv, user: userID, item: placeID, scale: [0, 2]}
users:
  path: uci-restaurant/userprofile.csv
  key: userID
  missing: ["?"]
  columns: {birth_year: number, budget: text, transport: text, drink_level: text}
items:
  path: uci-restaurant/geoplaces2.csv
  key: placeID
  missing: ["?"]
  columns: {price: text, alcohol: text, name: text}
lookups:
  - path: uci-restaurant/usercuisine.csv
    key: userID
    join_on: user
    columns:
      liked_cuisines: {type: text, from: Rcuisine, aggregate: list}
  - path: uci-restaurant/chefmozcuisine.csv
    key: placeID
    join_on: item
    columns:
      cuisines: {type: text, from: Rcuisine, aggregate: list}
  - path: uci-restaurant/chefmozaccepts.csv
    key: placeID
    join_on: item
    columns:
      ways_to_pay: {type: text, from: Rpayment, aggregate: count}
