data: citeulike-t
splits: [{type: new-users, folds: 3}, {type: new-items, folds: 4}]
top_n: {users: 1000}
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  text: {type: text, column: words, max_terms: 20000, stop_words: null}
feature_sets:
  all: [user-id, item-id, text]
algorithms: [probe, lightgbm-ranker]
