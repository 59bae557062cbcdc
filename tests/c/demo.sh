#!/bin/sh
# Runs the demo on one table saved in many ways, and on files that it must refuse.
set -eu
demo=$PWD/build/demo
memcheck=$PWD/tests/c/memcheck.sh
shared=$PWD/../shared/data
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "demo: $1" >&2
  cat output >&2
  exit 1
}

# Each of these reads a file from standard input.
same() {
  cat >"a file.csv"
  "$demo" "a file.csv" ${2:+"$2"} >output 2>&1 || fail "refused $1"
  cmp -s output expected || fail "misread $1"
}
refused() {
  cat >"a file.csv"
  if "$demo" "a file.csv" >output 2>&1; then fail "did not say: $1"; fi
  grep -qF "$1" output || fail "did not say: $1"
}

cat >clean.csv <<'END'
yield,dose,age,treated
3.1,1.5,30,0
4.9,2.5,41,1
7.2,3.5,35,0
8.8,4.5,52,1
11.1,5.5,47,1
13.2,6.5,33,0
14.8,7.5,60,0
17.1,8.5,44,1
END
"$demo" clean.csv >output
# R: coef(lm(yield ~ ., read.csv("clean.csv")))[["dose"]] is 2.035102.
grep -q '^ *dose  *2.035 ' output || fail "wrong estimate"
cp output expected

tr ',.' ';,' <clean.csv | same "semicolons and decimal commas"
tr ',' '\t' <clean.csv | same "tabs"
tr '\n' '\r' <clean.csv | same "CR"
awk '{ printf "%s\r\n", $0 }' clean.csv | same "CRLF"
printf '\357\273\277%s' "$(cat clean.csv)" | same "a byte order mark and no last newline"
sed 's/[^,]*/"&"/g' clean.csv | tr . , | same "quotes and decimal commas"
sed 's/,/ , /g' clean.csv | same "padding"
sed 's/$/,,/' clean.csv | same "trailing separators"
sed 's/,1$/,TRUE/; s/,0$/,FALSE/' clean.csv | same "booleans"
awk '{ print; print ""; print ",,," }' clean.csv | same "empty rows"
{ printf 'Trial 7,,,\n"Site ""A"",\nnorth", 2021\n\n'; cat clean.csv; } | same "titles"
{ echo 'Of yield, dose, age, treatment, and more'; cat clean.csv; } | same "a long title"
{ echo '# by A, B, C, D'; cat clean.csv; } | same "a comment"
awk '{ print "\"" (NR > 1 ? NR : "") "\"," $0 }' clean.csv | same "write.csv"
awk '{ print (NR > 1 ? "\"plot " NR "\"," : "") $0 }' clean.csv | tr , ' ' | same "write.table"
sed 's/,/,9,/' clean.csv | same "a second response" 2

sed '3s/41/NA/' clean.csv | refused 'line 3: column "age" has a missing value'
sed '3s/1$//' clean.csv | refused 'line 3: column "treated" has a missing value'
sed '4s/35/old/' clean.csv | refused 'line 4: column "age" holds "old"'
sed '4s/35/1e999/' clean.csv | refused 'line 4: column "age" holds "1e999"'
sed '5s/$/,1/' clean.csv | refused 'line 5: ends after field 5'
sed '5s/52/"52/' clean.csv | refused 'line 5: a quotation mark'
sed '5s/52/"1,052"/' clean.csv | refused 'line 5: "1,052" here and "3.1" on line 2 differ'
sed 's/\.[0-9]/&00/g' clean.csv | tr , ';' | refused 'line 2: the mark in "3.100"'
{ head -n 1 clean.csv; echo kg,mg,years,flag; sed 1d clean.csv; } | refused 'line 2: holds words, as line 1 does'
awk '{ print (NR > 1 ? NR - 1 : "id") "," $0 }' clean.csv | refused 'column "id" only numbers the rows'
sed 1d clean.csv | refused 'line 1: holds numbers'
sed '1s/yield//' clean.csv | refused 'line 1: column 1 has no name'
sed '1s/,treated//' clean.csv | refused 'line 1: the header has 3 names'
sed '2,$s/^[^,]*/1/' clean.csv | refused 'constant'
cut -d, -f1 clean.csv | refused 'no predictors'
head -n 1 clean.csv | refused 'no rows'
{ printf 'y,dose,\342ge,treated\n'; sed 1d clean.csv; } | refused 'UTF-8'
printf '\377\376y\000' | refused 'UTF-16'
refused 'is empty' </dev/null

sed '3s/41/NA/' clean.csv >missing.csv
sed '5s/52/"52/' clean.csv >unclosed.csv
head -n 3 clean.csv >short.csv
sh "$memcheck" 0 "$demo" clean.csv
for file in missing.csv unclosed.csv short.csv absent.csv; do sh "$memcheck" 1 "$demo" $file; done

"$demo" >output
test "$(sed -n '4,8p' output | awk '$2 != 0' | wc -l)" -eq 5 || fail "the true effects are not on top"

if [ -d "$shared" ]; then
  for name in riboflavin trim32 wheat gasoline; do
    "$demo" "$shared/$name.csv" >output 2>&1 || fail "refused $name.csv"
    test "$(grep -c ' ok$' output)" -eq 10 || fail "no table for $name.csv"
  done
else
  echo "SKIPPED: the demo on real data, since ../shared/data is absent"
fi
echo "demo: ok"
