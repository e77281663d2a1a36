# The peers of benchmarks/peers.py. Weka is not on conda-forge: apt-get install weka (3.6.14).
channels: [conda-forge]
dependencies:
  - r-base=4.5.3
  - r-c50=0.2.0
  - openjdk>=17
# wittgenstein runs in rrlearn's own environment: pip install wittgenstein==0.3.5
