description: CiteULike-t (Wang, Chen and Li, 2013) in Li and She's split, as train.csv, test.csv and articles.csv.gz
ratings: {path: citeulike-t/train.csv, item: article}
interactions: {}
test: citeulike-t/test.csv
items: {path: citeulike-t/articles.csv.gz, key: article, columns: {words: text}}
