# yaml-language-server: $schema=featquant.schema.json
description: What an article's words add to ranking it, on CiteULike-t's published split
data: citeulike-t
metric: recall@50
features:
  user-id: {type: id, of: user}
  item-id: {type: id, of: item}
  text: {type: text, column: words, max_terms: 20000, stop_words: null}
feature_sets:
  ids: [user-id, item-id]
  text: [user-id, item-id, text]
algorithms: [popular, probe]
