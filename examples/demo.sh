#!/bin/sh
# Usage: demo.sh PLANTED FOLDER. Runs each job once, and leaves data and pictures in the folder.
set -eu
planted=$1 out=$2 data=$(dirname "$0")/data
mkdir -p "$out"

echo "== Three Fashion-MNIST test images, mixed in each of 400 noisy samples"
"$planted" simulate spike --spike "$data/garments.npy" --amplitudes 3,2.5,2 --samples 400 \
    --out "$out/mixed.npy" --quiet
"$planted" spike "$out/mixed.npy" --components 3 --prior "$data/fashion_mlp.onnx" \
    --truth "$data/garments.npy" --plot "$out/unmixing.png"

echo
echo "== The same samples with no prior and no count: only the images' span can be known"
"$planted" spike "$out/mixed.npy" --components auto --plot "$out/no-prior.png"

echo
echo "== One such image, planted in 200 noisy samples"
"$planted" simulate spike --spike "$data/garment.npy" --amplitude 1 --samples 200 \
    --out "$out/samples.npy" --quiet
"$planted" spike "$out/samples.npy" --prior "$data/fashion_mlp.onnx" --truth "$data/garment.npy" \
    --plot "$out/spike.png"

echo
echo "== A real evoked response: 100 trials of EEG, each starting at a stimulus"
"$planted" spike "$data/eeg_trials.npy" --strength steady --plot "$out/evoked.png"

echo
echo "== The same command on 100 windows that start at random times, not at a stimulus"
"$planted" spike "$data/eeg_controls.npy" --strength steady --plot "$out/no-stimulus.png"

echo
echo "== A direction in 50 dimensions, hidden behind a cubic link"
"$planted" sgd --link hermite3 --dim 50 --trials 32 --steps 150000 --plot "$out/sgd.png"

echo
echo "== Ozone in New York, 1973, from three weather readings"
"$planted" index "$data/airquality_raw.csv" --target Ozone --plot "$out/ozone.png"

echo
echo "Pictures:" "$out"/*.png
