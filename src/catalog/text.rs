//! Programs that print, search or rewrite what files hold.

use super::{Handler, Printer, Program, Role::*, program::entry};

const FILTER: Handler = Handler::Prints(Printer::Filter);

pub const PROGRAMS: &[Program] = &[
    entry("cat gcat", "-n|--number -A|--show-all", &[Read]).by(FILTER),
    entry(
        "head tail ghead gtail",
        "-n|--lines= -c|--bytes= -f|--follow? --pid= -s|--sleep-interval=",
        &[Read],
    )
    .by(FILTER),
    entry(
        "sort",
        "-k|--key= -t|--field-separator= -o|--output=replace -S|--buffer-size= -T|--temporary-directory= -r|--reverse \
         -u|--unique -n|--numeric-sort",
        &[Read],
    )
    .by(FILTER)
    .abbreviating(),
    entry(
        "uniq",
        "-f|--skip-fields= -s|--skip-chars= -w|--check-chars= -c|--count",
        &[Read, Replace],
    )
    .by(FILTER),
    entry("tac shuf pv", "-s|--separator= -n|--head-count= -o|--output=replace", &[Read]).by(FILTER),
    entry("tr", "-d|--delete -s|--squeeze-repeats", &[]).by(Handler::Prints(Printer::Translate)),
    entry("base64 base32 basenc", "-d|-D|--decode -w|--wrap= -i=read -o=replace", &[Read])
        .by(Handler::Prints(Printer::Base64)),
    entry(
        "less more most view rev zcat zless bzcat xzcat comm hd expand look envsubst pbcopy \
         lolcat glow pygmentize highlight uuencode",
        "",
        &[Read],
    )
    .plus_options(),
    entry(
        "bat batcat",
        "-l|--language= -r|--line-range= --style= --theme= --paging= --color=",
        &[Read],
    ),
    entry(
        "nl",
        "-b|--body-numbering= -n|--number-format= -s|--number-separator= -v|--starting-line-number= -w|--number-width= \
         -i|--line-increment=",
        &[Read],
    ),
    entry("wc", "-l|--lines -c|--bytes -w|--words", &[Read]),
    entry(
        "cut",
        "-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes= --output-delimiter=",
        &[Read],
    ),
    entry("paste", "-d|--delimiters=", &[Read]),
    entry("join", "-t= -1= -2= -j= -a= -v= -o= -e=", &[Read]),
    entry("column", "-s|--separator= -o|--output-separator= -c|--output-width=", &[Read]),
    entry("fold fmt pr", "-w|--width=", &[Read]),
    entry("split", "-l|--lines= -b|--bytes= -n|--number= -a|--suffix-length= -C|--line-bytes= -t|--separator=", &[Read, Plain]),
    entry("iconv", "-f|--from-code= -t|--to-code= -o|--output=replace", &[Read]),
    entry("xxd", "-l|-len= -s|-seek= -c|-cols= -g|-groupsize= -o= -n=", &[Read, Replace]).single_dash(),
    entry("od", "-A|--address-radix= -t|--format= -N|--read-bytes= -j|--skip-bytes= -S|--strings=", &[Read]),
    entry("hexdump strings", "-t= -n|--length= -s|--skip= -e|--format=", &[Read]),
    entry(
        "diff colordiff sdiff delta",
        "-r|--recursive:recursive -U= -C= -x|--exclude= -I|--ignore-matching-lines= -L|--label= -W|--width= -q|--brief \
         --from-file=read --to-file=read",
        &[Read],
    ),
    entry("cmp", "-s|--quiet|--silent -i|--ignore-initial= -n|--bytes=", &[Read]),
    entry("dos2unix unix2dos", "", &[Write]),
    entry(
        "grep egrep fgrep ggrep zgrep rgrep",
        "-r|-R|--recursive|--dereference-recursive:recursive -e|--regexp=pattern \
         -f|--file=patternfile -A|--after-context= -B|--before-context= -C|--context= \
         -n|--line-number -i|--ignore-case -E|--extended-regexp -v|--invert-match \
         -o|--only-matching -l|--files-with-matches -L|--files-without-match -c|--count \
         -q|--quiet|--silent -m|--max-count= -F|--fixed-strings -P|--perl-regexp -w|--word-regexp \
         -x|--line-regexp --include=include --exclude=exclude --exclude-dir=exclude \
         --exclude-from= -d|--directories= -D|--devices= --label= --color|--colour?",
        &[Pattern, Input],
    )
    .by(Handler::Grep)
    .abbreviating(),
    entry(
        "rg ag ack",
        "-e|--regexp=pattern -f|--file=patternfile -n|--line-number -i|--ignore-case \
         -g|--glob|--iglob=include -A|--after-context= -B|--before-context= -C|--context= \
         -t|--type= -T|--type-not= -m|--max-count= -v|--invert-match -o|--only-matching \
         -l|--files-with-matches -c|--count -q|--quiet -r|--replace= -.|--hidden \
         -u|--unrestricted --no-ignore|--no-ignore-vcs -F|--fixed-strings --files-without-match \
         -w|--word-regexp -x|--line-regexp -S|--smart-case --count-matches --files:dry -d|--max-depth= -j|--threads= -M|--max-columns= \
         -E|--encoding= --color= --colors= --sort= --sortr= --type-add= --max-filesize= \
         --ignore-file= --pre= --engine=",
        &[Pattern, Input],
    )
    .by(Handler::Grep)
    .recursive(),
    entry(
        "sed gsed",
        "-n|--quiet|--silent -e|--expression=pattern -f|--file=patternfile -i|--in-place?inplace \
         -E|-r|--regexp-extended -l|--line-length=",
        &[Pattern, Input],
    )
    .by(Handler::Sed)
    .abbreviating(),
    entry("sd", "-f|--flags= -n= -p|--preview:dry", &[Plain, Plain, Write]),
    entry(
        "awk gawk mawk nawk",
        "-F|--field-separator= -v|--assign= -f|--file=patternfile -e|--source=pattern \
         -i|--include=inplace",
        &[Pattern, Input],
    )
    .by(Handler::Awk),
    entry(
        "jq gojq jaq",
        "-r|--raw-output -R|--raw-input -n|--null-input -c|--compact-output -s|--slurp \
         -f|--from-file=patternfile --arg== --argjson== --slurpfile==read --rawfile==read \
         --indent= -L=",
        &[Pattern, Read],
    ),
    entry("json.tool", "--indent=", &[Read, Replace]),
    entry("json", "-I|--in-place:inplace -f=edit -e= -c=", &[]).packaged(),
    entry(
        "yq",
        "-i|--inplace|--in-place:inplace -o|--output-format= -p|--input-format= -I|--indent= \
         -w|--width= --yaml-output-grammar-version|--yml-out-ver= --from-file=patternfile",
        &[Pattern, Edit],
    )
    .with(&[entry("eval|e eval-all|ea", "", &[Pattern, Edit])]),
    entry(
        "openssl",
        "-in=input -out=replace -keyout=replace -key= -inkey= -subj= -days= -newkey= -passin= \
         -passout= -connect=",
        &[],
    )
    .single_dash()
    .with(&[entry("rsa ec dsa pkey pkcs8 pkcs12 enc base64 asn1parse", "-in=read", &[])]),
];
