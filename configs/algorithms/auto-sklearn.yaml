display_name: auto-sklearn
description: auto-sklearn, in a Python 3.9 environment of its own
category: AutoML
adapter: auto-sklearn
# The default limit of 3 GB counts virtual memory, which the libraries alone can pass.
params: {memory_limit: 8192}
environment:
  python: "3.9"
  requirements:
    - auto-sklearn==0.15.0
    - click==8.1.8
    - cloudpickle==3.1.3
    - ConfigSpace==0.4.21
    - Cython==3.3.2
    - dask==2024.8.0
    - distributed==2024.8.0
    - distro==1.9.0
    - emcee==3.1.6
    - fsspec==2025.10.0
    - importlib_metadata==8.7.1
    - Jinja2==3.1.6
    - joblib==1.5.3
    - liac-arff==2.5.0
    - locket==1.0.0
    - MarkupSafe==3.0.4
    - msgpack==1.1.2
    - numpy==1.23.5
    - packaging==26.3
    - pandas==1.5.3
    - partd==1.4.2
    - psutil==7.2.2
    - pynisher==0.6.4
    - pyparsing==3.3.4
    - pyrfr==0.8.3
    - python-dateutil==3.0.0
    - pytz==2026.6
    - PyYAML==6.0.3
    - scikit-learn==0.24.2
    - scipy==1.13.1
    - setuptools==58.1.0
    - six==1.17.0
    - smac==1.2
    - sortedcontainers==2.4.0
    - tblib==3.2.2
    - threadpoolctl==3.7.0
    - toolz==1.2.0
    - tornado==6.5.10
    - typing_extensions==4.16.0
    - tzdata==2026.6
    - urllib3==2.6.3
    - zict==3.0.0
    - zipp==3.23.1
