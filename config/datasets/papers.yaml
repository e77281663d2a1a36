# The 20 data sets of Fürnkranz (2002), Table 1, from the UCI Machine Learning Repository.
# README.md in this folder explains the keys. The paper counts one class more than occurs in abalone,
# glass and thyroid-hypo.

abalone:
  ordinal: true
  credit: Nash, Sellers, Talbot, Cawthorn and Ford
  licence: CC BY 4.0
  doi: 10.24432/C55C7W
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/abalone/
    - https://archive.ics.uci.edu/static/public/1/abalone.zip
  format: records
  rows: 4177
  classes: 28
  columns: >-
    sex: length diameter height whole_weight shucked_weight viscera_weight shell_weight CLASS
  n_train: 3133
  files:
    - path: abalone/abalone.data
      sha256: [de37cdcdcaaa50c309d514f248f7c2302a5f1f88c168905eba23fe2fbc78449f]
      bundled: abalone/abalone.data.txt

car:
  ordinal: true
  credit: Bohanec
  licence: CC BY 4.0
  doi: 10.24432/C5JP48
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/car/
    - https://archive.ics.uci.edu/static/public/19/car+evaluation.zip
  format: records
  rows: 1728
  classes: 4
  columns: 'buying: maint: doors: persons: lug_boot: safety: CLASS'
  files:
    - path: car/car.data
      sha256:
        - b703a9ac69f11e64ce8c223c0a40de4d2e9d769f7fb20be5f8f2e8a619893d83
        - 70874c4c3bb31937444c2d4ef430c1a554bf15bace2f3ea941c7670ac1c090e6
      bundled: car/car.dat

covertype:
  credit: © Jock A. Blackard and Colorado State University
  licence: CC BY 4.0
  doi: 10.24432/C50K5N
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/covtype/
    - https://archive.ics.uci.edu/static/public/31/covertype.zip
  format: records
  rows: 581012
  classes: 7
  columns: >-
    elevation aspect slope horizontal_to_water vertical_to_water to_roads shade_9am shade_noon
    shade_3pm to_fire_points wilderness*4: soil*40: CLASS
  n_train: 15120
  files:
    - path: covtype/covtype.data.gz
      sha256: [0a9371cef7c964b5475d6053cc3e0894a5aa6f65ad1ed3ecb01c45aa96217945]

glass:
  credit: German
  licence: CC BY 4.0
  doi: 10.24432/C5WW2P
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/glass/
    - https://archive.ics.uci.edu/static/public/42/glass+identification.zip
  format: records
  rows: 214
  classes: 6
  columns: _ RI Na Mg Al Si K Ca Ba Fe CLASS
  files:
    - path: glass/glass.data
      sha256: [dd67373f4baf2807345df02cbfef2093d342e61ad0d82a4fb79af43ef8ce449d]
      bundled: glass/glass.data.txt

image:
  credit: Vision Group, University of Massachusetts
  licence: CC BY 4.0
  doi: 10.24432/C5P01G
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/segment/
    - https://archive.ics.uci.edu/static/public/147/statlog+image+segmentation.zip
  format: records
  rows: 2310
  classes: 7
  columns: >-
    centroid_col centroid_row pixel_count line_density_5 line_density_2 vedge_mean vedge_sd
    hedge_mean hedge_sd intensity raw_red raw_blue raw_green excess_red excess_blue excess_green
    value saturation hue CLASS
  sort: true  # the sources order the rows differently
  files:
    - path: statlog/segment/segment.dat
      sha256:
        - d8985260e6e47056da89a4e4124c82ee88fd6072e0db139484c50ff4b390cd82
        - 9231acb3763c0f972e2fd80e988c26ead813df19d4d2c81918df12993c691840
      bundled: segment/segment.dat
      rows_if_unverified: 2310

letter:
  credit: Slate
  licence: CC BY 4.0
  doi: 10.24432/C5ZP40
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/letter-recognition/
    - https://archive.ics.uci.edu/static/public/59/letter+recognition.zip
  format: records
  rows: 20000
  classes: 26
  columns: >-
    CLASS x_box y_box width high onpix x_bar y_bar x2bar y2bar xybar x2ybr xy2br x_ege xegvy
    y_ege yegvx
  n_train: 16000
  files:
    - path: letter-recognition/letter-recognition.data
      sha256: [2b89f3602cf768d3c8355267d2f13f2417809e101fc2b5ceee10db19a60de6e2]

spectrometer:
  credit: IRAS project; donor Stutz
  licence: CC BY 4.0
  doi: 10.24432/C5B02R
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/spectrometer/
    - https://archive.ics.uci.edu/static/public/93/low+resolution+spectrometer.zip
  format: records
  rows: 531
  classes: 48
  columns: >-
    _ CLASS id_type: right_ascension declination scale blue_base*2 red_base*2 blue_flux*44
    red_flux*49
  strip: '[()]'
  files:
    - path: spectrometer/lrs.data
      sha256: [d30bd944c119a5e03266b37f239834661876b7a66d97b0631fb0c1c49058b42e]
      mirrored: _derived/spectrometer/lrs-parens-stripped.data
      rows_if_unverified: 531

optical:
  groups: writer
  credit: Alpaydin and Kaynak
  licence: CC BY 4.0
  doi: 10.24432/C50P49
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/optdigits/
    - https://archive.ics.uci.edu/static/public/80/optical+recognition+of+handwritten+digits.zip
  format: records
  rows: 5620
  classes: 10
  columns: pixel*64 CLASS
  n_train: 3823
  files:
    - path: optdigits/optdigits.tra
      sha256: [e1b683cc211604fe8fd8c4417e6a69f31380e0c61d4af22e93cc21e9257ffedd]
    - path: optdigits/optdigits.tes
      sha256: [6ebb3d2fee246a4e99363262ddf8a00a3c41bee6014c373ed9d9216ba7f651b8]

page-blocks:
  credit: Malerba
  licence: CC BY 4.0
  doi: 10.24432/C5J590
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/page-blocks/
    - https://archive.ics.uci.edu/static/public/78/page+blocks+classification.zip
  format: records
  rows: 5473
  classes: 5
  columns: >-
    height length area eccentricity p_black p_and mean_tr black_pixels black_and wb_trans CLASS
  files:
    - path: page-blocks/page-blocks.data.Z
      sha256: [52058b6e19ba797b5e80ae6454ebb3b7a25016787e668dd3203393c236d22c78]

sat:
  credit: Srinivasan
  licence: CC BY 4.0
  doi: 10.24432/C55887
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/satimage/
    - https://archive.ics.uci.edu/static/public/146/statlog+landsat+satellite.zip
  format: records
  rows: 6435
  classes: 6
  columns: band*36 CLASS
  n_train: 4435
  files:
    - path: statlog/satimage/sat.trn
      sha256: [e896dc88a960fa2404160fc4c3cb3dc53fcf4afd80ba920bf2d261bd42d12613]
      bundled: satimage/sat.trn.txt
    - path: statlog/satimage/sat.tst
      sha256: [4b9167b8a92baafafed7c8809aef86d0683a5e685c19d98d119fa6974f0f2479]
      bundled: satimage/sat.tst.txt

shuttle:
  credit: Catlett, NASA
  licence: CC BY 4.0
  doi: 10.24432/C5WS31
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/shuttle/
    - https://archive.ics.uci.edu/static/public/148/statlog+shuttle.zip
  format: records
  rows: 58000
  classes: 7
  columns: sensor*9 CLASS
  n_train: 43500
  files:
    - path: statlog/shuttle/shuttle.trn.Z
      sha256: [87b24ee9fb5137e1d417659cf905d84d0e15342bbaa60770f1ae83da1a38200a]
    - path: statlog/shuttle/shuttle.tst
      sha256: [f776934a628d9b94c482cb058a76ddaa63823e0f74aec065813c9dff3b89d661]

flare-c:
  ordinal: true
  credit: donor Bradshaw
  licence: CC BY 4.0
  doi: 10.24432/C5530G
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/solar-flare/
    - https://archive.ics.uci.edu/static/public/89/solar+flare.zip
  format: records
  rows: 1389
  classes: 8
  columns: >-
    zurich_class: spot_size: spot_distribution: activity: evolution: previous_activity: complex:
    became_complex: area: largest_spot: CLASS _ _
  family: flare
  files: &flare_files
    - path: solar-flare/flare.data1
      sha256: [5d278f5ba26a5ee00a19ce930d446e511c6772196e73f6ebc34d668fb4730819]
      rows_if_unverified: 323
    - path: solar-flare/flare.data2
      sha256: [78fdb7a42bfc9c8c3fffc81624b18a700a2e2aeca7a47e3c1f4939c830b41832]
      rows_if_unverified: 1066

flare-m:
  ordinal: true
  credit: donor Bradshaw
  licence: CC BY 4.0
  doi: 10.24432/C5530G
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/solar-flare/
    - https://archive.ics.uci.edu/static/public/89/solar+flare.zip
  format: records
  rows: 1389
  classes: 6
  columns: >-
    zurich_class: spot_size: spot_distribution: activity: evolution: previous_activity: complex:
    became_complex: area: largest_spot: _ CLASS _
  family: flare
  files: *flare_files

soybean:
  credit: Michalski and Chilausky
  licence: CC BY 4.0
  doi: 10.24432/C5JG6Z
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/soybean/
    - https://archive.ics.uci.edu/static/public/90/soybean+large.zip
  format: records
  rows: 683
  classes: 19
  columns: >-
    CLASS date: plant_stand: precip: temp: hail: crop_hist: area_damaged: severity: seed_tmt:
    germination: plant_growth: leaves: leafspots_halo: leafspots_marg: leafspot_size:
    leaf_shread: leaf_malf: leaf_mild: stem: lodging: stem_cankers: canker_lesion:
    fruiting_bodies: external_decay: mycelium: int_discolor: sclerotia: fruit_pods: fruit_spots:
    seed: mold_growth: seed_discolor: seed_size: shriveling: roots:
  n_train: 307
  files:
    - path: soybean/soybean-large.data
      sha256: [04b99f2728ded9f544022d2b4f6cce0ebe11ef5c9d44f10e21acd7093876507e]
    - path: soybean/soybean-large.test
      sha256: [ff1c5f5c41ddc9a8e3746648a2fe5cafb6b0eef86bd49575decbb665e1b6a104]

thyroid-hyper:
  credit: Quinlan, Garvan Institute
  licence: CC BY 4.0
  doi: 10.24432/C5D010
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/thyroid-disease/
    - https://archive.ics.uci.edu/static/public/102/thyroid+disease.zip
  format: records
  rows: 3772
  classes: 5
  columns: &thyroid >-
    age sex: on_thyroxine: query_on_thyroxine: on_antithyroid_medication: sick: pregnant:
    thyroid_surgery: I131_treatment: query_hypothyroid: query_hyperthyroid: lithium: goitre:
    tumor: hypopituitary: psych: TSH_measured: TSH T3_measured: T3 TT4_measured: TT4
    T4U_measured: T4U FTI_measured: FTI _ _ referral_source: CLASS
  family: thyroid
  strip: '\.\|\d+'
  files:
    - path: thyroid-disease/allhyper.data
      sha256: [0f51a31e457233ce24b38a8ee4f47089a240e76af547eaa8595461be98e36f75]
    - path: thyroid-disease/allhyper.test
      sha256: [6a4812e382d013c3ebf6e06e21e84686aa78f1391cad4c75867c9bbcaf5d573b]
      rows_if_unverified: 972

thyroid-hypo:
  credit: Quinlan, Garvan Institute
  licence: CC BY 4.0
  doi: 10.24432/C5D010
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/thyroid-disease/
    - https://archive.ics.uci.edu/static/public/102/thyroid+disease.zip
  format: records
  rows: 3772
  classes: 4
  columns: *thyroid
  family: thyroid
  strip: '\.\|\d+'
  files:
    - path: thyroid-disease/allhypo.data
      sha256: [273bfa43c6ad226204cb42d17365143723786db447b074abb71a23a632c1ff53]
    - path: thyroid-disease/allhypo.test
      sha256: [4dc8a3964d76944ad84e7c242c7155684a3d603576245f2ed64e2c6d072d9422]

thyroid-repl:
  credit: Quinlan, Garvan Institute
  licence: CC BY 4.0
  doi: 10.24432/C5D010
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/thyroid-disease/
    - https://archive.ics.uci.edu/static/public/102/thyroid+disease.zip
  format: records
  rows: 3772
  classes: 4
  columns: *thyroid
  family: thyroid
  strip: '\.\|\d+'
  files:
    - path: thyroid-disease/allrep.data
      sha256: [d923796f741412790174cd23b6912ad9ed346c24d497f276e515944a581d648f]
    - path: thyroid-disease/allrep.test
      sha256: [3a0757d0270c320d9866ad2a4f30096214bde7a17a5fdd7a7433d2dc8a331b4e]
      rows_if_unverified: 972

vehicle:
  credit: Mowforth and Shepherd, Turing Institute, Glasgow
  licence: CC BY 4.0
  doi: 10.24432/C5HG6N
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/statlog/vehicle/
    - https://archive.ics.uci.edu/static/public/149/statlog+vehicle+silhouettes.zip
  format: records
  rows: 846
  classes: 4
  columns: >-
    compactness circularity distance_circularity radius_ratio axis_aspect_ratio
    length_aspect_ratio scatter_ratio elongatedness axis_rectangularity length_rectangularity
    major_variance minor_variance gyration_radius major_skewness minor_skewness minor_kurtosis
    major_kurtosis hollows_ratio CLASS
  files:
    - path: statlog/vehicle/xaa.dat
      sha256: [091ec73ae54031aea8432d00caaef101a445eae13196039db9079b0eac13331d]
      bundled: vehicle/xaa.dat.txt
    - path: statlog/vehicle/xab.dat
      sha256: [3fbc55ac03592425521df18d59ba2ed7ddca626b22f84f5fc3253ebda6b82145]
      bundled: vehicle/xab.dat.txt
    - path: statlog/vehicle/xac.dat
      sha256: [43536f3aadb2a285fa2ba6e13dacc7013c2298fbd728f011e88669bb44856b8d]
      bundled: vehicle/xac.dat.txt
    - path: statlog/vehicle/xad.dat
      sha256: [371b0de9ba3564d8220d8ad17c5f2f886bafebd2c486de1b0273ceb0c24d3035]
      bundled: vehicle/xad.dat.txt
    - path: statlog/vehicle/xae.dat
      sha256: [503f9c87feb46dfaab6e3c4275e121640a39c0b30b29f120e679ce8e3fbc7be2]
      bundled: vehicle/xae.dat.txt
    - path: statlog/vehicle/xaf.dat
      sha256: [460e14ec4746a1464d7a03671e09310695c348d6831452cb53172734a6a70531]
      bundled: vehicle/xaf.dat.txt
    - path: statlog/vehicle/xag.dat
      sha256: [c279f285c353beaa661168e68feeac726cd446f076f717662635267d89006601]
      bundled: vehicle/xag.dat.txt
    - path: statlog/vehicle/xah.dat
      sha256: [467735394d1a058e15da81d51fd8e1147d425e7f53392ac6b8e730a34a02049e]
      bundled: vehicle/xah.dat.txt
    - path: statlog/vehicle/xai.dat
      sha256: [feba2f3aad6db050bc7acbd224cd4e0d32846865ab5cfc53cc59baea2e1ff484]
      bundled: vehicle/xai.dat.txt

vowel:
  groups: speaker
  credit: Deterding, Niranjan and Robinson
  licence: CC BY 4.0
  doi: 10.24432/C58P4S
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/undocumented/connectionist-bench/vowel/
    - https://archive.ics.uci.edu/static/public/152/connectionist+bench+vowel+recognition+deterding+data.zip
  format: records
  rows: 990
  classes: 11
  columns: _ _ _ log_area*10 CLASS
  n_train: 528
  files:
    - path: undocumented/connectionist-bench/vowel/vowel-context.data
      sha256:
        - 1e5c40bdd0b6705c75586eb23f5d9c3078e9588f48bc5c2c98da219fe83fff29
        - b5652d7db138199c52c80768dfcc38b6ad7001f7d6d2c6fc933d0cf85d179007
      bundled: vowel/vowel.dat

yeast:
  credit: Nakai
  licence: CC BY 4.0
  doi: 10.24432/C5KG68
  urls:
    - https://archive.ics.uci.edu/ml/machine-learning-databases/yeast/
    - https://archive.ics.uci.edu/static/public/110/yeast.zip
  format: records
  rows: 1484
  classes: 10
  columns: _ mcg gvh alm mit erl pox vac nuc CLASS
  files:
    - path: yeast/yeast.data
      sha256: [7cf61776fc04f527f93bf57a327b863893a1225d82df02d457e8950173218258]
      bundled: yeast/yeast.data.txt
