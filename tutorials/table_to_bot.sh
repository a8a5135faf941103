#!/usr/bin/env bash
# From a table to a conversation, in the working folder.
set -euo pipefail

cat > teas.csv <<'TABLE'
Name,Colour,Origin,Price,Notes
Morning Fog,black,India,6.50,malty and strong
Red Lantern,black,China,9.00,smoky
Hill Station,black,India,18.00,light and floral
Spring Rain,green,Japan,14.00,grassy
Jade Road,green,China,7.00,nutty
Stone Garden,green,Japan,24.00,deep and savoury
First Frost,white,China,21.00,sweet and mild
Cloud Walk,white,India,16.00,like fresh hay
TABLE

pydial domain import teas.csv --name Teas --slots Colour,Origin --replace
printf '%s\n' "a green tea, but not from japan" "how much is it?" "thanks, bye" |
  pydial chat --domain Teas
