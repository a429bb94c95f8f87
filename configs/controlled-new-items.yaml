# yaml-language-server: $schema=featquant.schema.json
description: The controlled study, predicting the ratings of films that have none in training
extends: controlled
split: {type: new-items, folds: 5, seed: 7755720}
algorithms: [mean, ridge, lightgbm, svd, item-item, {name: bayesian-fm, params: {n_iter: 120}}]
