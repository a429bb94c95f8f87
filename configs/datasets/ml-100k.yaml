description: MovieLens-100K (GroupLens) with incomes by ZIP code (Population Studies Center, University of Michigan)
source: Unpack ml-100k.zip from https://grouplens.org/datasets/movielens/ into data/.
substitute: ml-100k-recbole

ratings:
  path: ml-100k/u.data
  checksum: sha256:06416e597f82b7342361e41163890c81036900f418ad91315590814211dca490
  download: &archive
    url: https://files.grouplens.org/datasets/movielens/ml-100k.zip
    checksum: md5:0e33842e24a9c977be4e0107933c0723
    member: ml-100k/u.data
  separator: "\t"
  header: [user, item, rating, timestamp]
  scale: [1, 5]
  columns: {timestamp: number}

users:
  path: ml-100k/u.user
  checksum: sha256:f120e114da2e8cf314fd28f99417c94ae9ddf1cb6db8ce0e4b5995d40e90e62c
  download: {<<: *archive, member: ml-100k/u.user}
  separator: "|"
  header: [user, age, gender, occupation, zip]
  key: user
  columns: {age: number, gender: text, occupation: text, zip: text}

items:
  path: ml-100k/u.item
  checksum: sha256:553841ebc7de3a0fd0d6b62a204ea30c1e651aacfb2814c7a6584ac52f2c5701
  download: {<<: *archive, member: ml-100k/u.item}
  separator: "|"
  encoding: latin-1
  header: [item, title, release_date, video_release_date, url,
           unknown, Action, Adventure, Animation, Children's, Comedy, Crime, Documentary, Drama, Fantasy,
           Film-Noir, Horror, Musical, Mystery, Romance, Sci-Fi, Thriller, War, Western]
  key: item
  columns:
    release_date: {type: date, format: "%d-%b-%Y"}
    genres:
      type: labels
      flags: [unknown, Action, Adventure, Animation, Children's, Comedy, Crime, Documentary, Drama, Fantasy,
              Film-Noir, Horror, Musical, Mystery, Romance, Sci-Fi, Thriller, War, Western]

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
