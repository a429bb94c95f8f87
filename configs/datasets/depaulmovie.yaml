description: DePaulMovie (Zheng, Mobasher and Burke), films rated in several contexts
source: Copy ratings.txt of Movie_DePaulMovie in irecsys/CARSKit on GitHub to data/depaulmovie/.
ratings:
  path: depaulmovie/ratings.txt
  user: userid
  item: itemid
  scale: [1, 5]
  missing: [NA]
  columns: {time: text, location: text, companion: text}
