# The peers of benchmarks/peers.py. Weka 3.6.14 comes from Debian: apt-get install weka.
channels: [conda-forge]
dependencies:
  - r-base=4.5.3
  - r-c50=0.2.0
  - openjdk>=17
# wittgenstein runs in rrlearn's own environment: pip install wittgenstein==0.3.5
