//! Programs that fetch, and that run commands on other machines.

use super::{Handler, Program, Role::*, program::entry};

pub const PROGRAMS: &[Program] = &[
    entry(
        "curl",
        "-s|--silent -S|--show-error -f|--fail -L|--location -X|--request= -H|--header=data \
         -o|--output=target -O|--remote-name|--remote-name-all -d|--data|--data-ascii=data --data-binary=data \
         --data-urlencode=data --json=data --data-raw= -F|--form=data --form-string= \
         -T|--upload-file=read -K|--config=read -u|--user= -A|--user-agent= -e|--referer= \
         -b|--cookie= -c|--cookie-jar=write -D|--dump-header=write -w|--write-out= -m|--max-time= \
         -x|--proxy= -r|--range= -C|--continue-at= -E|--cert= -k|--insecure -I|--head -G|--get \
         -i|--include -v|--verbose -z|--time-cond= --url=url --output-dir=folder --key= --cacert= \
         --connect-timeout= --retry= --retry-delay= --retry-max-time= --proto= --resolve= \
         --connect-to= --max-redirs= --limit-rate= --unix-socket= --oauth2-bearer= --aws-sigv4= \
         --netrc-file= --noproxy= --interface= -h|--help:dry -V|--version:dry",
        &[Url],
    )
    .by(Handler::Curl),
    entry(
        "wget",
        "-q|--quiet -O|--output-document=target -o|--output-file=write \
         -P|--directory-prefix=folder -i|--input-file=read --post-file|--body-file=read \
         --post-data= --body-data= --method= --header= -U|--user-agent= -t|--tries= -T|--timeout= \
         -w|--wait= -l|--level= -e|--execute= -A|--accept= -R|--reject= --user= --password= \
         --spider",
        &[Url],
    )
    .by(Handler::Wget),
    entry("http https xh", "-a|--auth= -o|--output=replace --session= --timeout= --raw=", &[])
        .by(Handler::Httpie),
    entry(
        "nc ncat netcat telnet",
        "-w= -p= -s= -i= -q= -l|--listen:dry -c|--sh-exec=line",
        &[Url, Plain],
    ),
    entry(
        "ssh mosh autossh",
        "-i= -p= -o= -l= -F= -J= -L= -R= -D= -E= -b= -c= -e= -m= -O= -S= -W= -w= -B= -I= -P= -Q= -M -N:dry -G:dry",
        &[Plain, Line],
    )
    .by(Handler::Remote),
    entry("adb", "-s= -t= -H= -P= -d -e", &[]).with(&[entry(
        "shell exec-out",
        "-n -T -x",
        &[Line],
    )
    .by(Handler::Remote)]),
];
