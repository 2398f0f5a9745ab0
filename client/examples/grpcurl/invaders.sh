#!/usr/bin/env bash
# One picture from the shell. grpcurl learns the messages by reflection. Usage: invaders.sh SOCKET
set -euo pipefail
socket=${1:?usage: invaders.sh SOCKET}

# In JSON, bytes are base64. `pack` takes a Perl template, such as f< for little-endian f32, and the values.
pack() { perl -e '$type = shift; print pack "$type*", @ARGV' -- "$@" | base64 | tr -d '\n'; }

art='
    ...###...
    .#######.
    ##..#..##
    #########
    .#.#.#.#.
    #..#.#..#
    #.......#'
read -ra texels <<<"$(tr -d ' \n' <<<"$art" | sed 's/\./0 0 0 0 /g; s/#/255 255 255 255 /g')"

xy=() tint=()
for row in 0 1 2 3; do
    for column in 0 1 2 3 4 5 6 7; do
        xy+=($((61 + 70 * column + 28 * (row % 2))) $((63 + 78 * row)))
        tint+=($((255 - 60 * row)) $((80 + 25 * column)) $((90 + 55 * row)) 255)
    done
done

# The first frame draws a view that is not there yet, and is rejected. The second stands on its own.
responses=$(grpcurl -plaintext -d @ "unix:$socket" multiplane.v1.RenderService/Stream <<END
{"frame": {"render": [0]}}
{"frame": {
  "commands": [
    {"set_sheet": {"id": 0, "raw": {"width": 9, "height": 7, "rgba": "$(pack C "${texels[@]}")"}}},
    {"set_batch": {"id": 0, "sheet": 0}},
    {"set_rows": {"batch": 0, "count": 32, "columns": {
      "xy": {"each": "$(pack 'f<' "${xy[@]}")"},
      "tint": {"each": "$(pack C "${tint[@]}")"},
      "scale": {"all": "$(pack 'f<' 6)"}
    }}},
    {"set_view": {"id": 0, "width": 640, "height": 360, "background": $((0x101028ff)), "encoding": "ENCODING_PNG"}}
  ],
  "render": [0]
}}
END
)

jq -r '.outcome.error // empty | "rejected: \(.field): \(.rule)"' <<<"$responses"
# A payload of over 1 MiB comes in several pieces, each with its own base64 padding.
jq -er '.data // empty' <<<"$responses" | while read -r piece; do base64 -d <<<"$piece"; done >invaders.png
echo "wrote invaders.png"
