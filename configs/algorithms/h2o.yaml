display_name: H2O
description: H2O AutoML, in a JVM of its own
category: AutoML
adapter: h2o
