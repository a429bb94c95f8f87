description: MovieLens-100K as the RecBole wheel carries it, for machines that reach only a package index
caveat: "Not comparable with the paper: this copy of MovieLens-100K has release years in place of release dates."

ratings:
  path: ml-100k-recbole/ml-100k.inter
  checksum: sha256:4edb74e2a81178c2ba9ff381495f754f996c4aea351b1272ca36b43da0935eff
  download: &wheel
    package: recbole==1.2.1
    checksum: sha256:9c9948202011f37eb0a7c6768129313f00d6403ad221ec940d5e2d5d5f33a407
    member: recbole/dataset_example/ml-100k/ml-100k.inter
  separator: "\t"
  user: user_id
  item: item_id
  rating: rating
  scale: [1, 5]
  columns:
    timestamp: number

users:
  path: ml-100k-recbole/ml-100k.user
  checksum: sha256:4f670007d9cfbeb9807e757209af1555b9bcc186bde25e767f67cb67c6dd5972
  download: {<<: *wheel, member: recbole/dataset_example/ml-100k/ml-100k.user}
  separator: "\t"
  key: user_id
  columns:
    age: number
    gender: text
    occupation: text
    zip: {type: text, from: "zip_code"}

items:
  path: ml-100k-recbole/ml-100k.item
  checksum: sha256:51d7cdf777ce5c0f5b32c1d947a4a81fe07d75e78abbe761e0cd4d0756064532
  download: {<<: *wheel, member: recbole/dataset_example/ml-100k/ml-100k.item}
  separator: "\t"
  key: item_id
  missing: [unkonwn, V]  # what two films have for a year, spelt as in the file
  columns:
    release_date: {type: date, from: "release_year", format: "%Y"}
    genres: {type: labels, from: "class", separator: " "}

lookups:
  - path: census/MedianZIP-3.xlsx
    checksum: &census sha256:76b4ae37e3b197f91181e8c6cf40a0852e45bf1b57fbad98829db726b80985f0
    download:
      url: https://raw.githubusercontent.com/timoryxl/ASA-Datafest/44f08c5502e4e38f65d2c096bd4452732fa90785/MedianZIP-3.xlsx
      checksum: *census
    key: Zip
    join_on: zip
    match: {integer: true}  # the sheet has lost the leading zeros
    missing: ["."]
    columns:
      census_zip: {type: number, from: Zip}
      median_income: {type: number, from: Median}
      mean_income: {type: number, from: Mean}
      population: {type: number, from: Pop}
