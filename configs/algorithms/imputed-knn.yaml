display_name: Imputed kNN
description: Item neighbours inside clusters, on a partly filled matrix (ours)
category: Companions
adapter: imputed-knn
cost: 1.5
