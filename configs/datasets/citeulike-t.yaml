description: CiteULike-t (Wang, Chen and Li, 2013) in Li and She's split
source: Get js05212/citeulike-t from GitHub, and write it to data/citeulike-t/ as data/README.md describes.
ratings: {path: citeulike-t/train.csv, item: article}
interactions: {}
test: citeulike-t/test.csv
items: {path: citeulike-t/articles.csv.gz, key: article, columns: {words: text}}
