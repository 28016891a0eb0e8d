//! The words that only their program shows to be passwords, as in `mysql -pVALUE`.

use std::ops::Range;

use super::{
    credentials::{is_credential_name, is_credential_option},
    found::{Found, pieces, shift},
};
use crate::{action::Command, path, text::is_in};

/// How a program is given a password. Each list is of words, one space apart.
#[derive(Clone, Copy)]
enum Given {
    /// As the value of one of these options.
    Option(&'static str),
    /// Joined to one of these options, which alone would prompt for it.
    Joined(&'static str),
    /// After this character, in a word such as `user/password`.
    After(char),
    /// As the operands from this one on, counted from the word that the entry names.
    Operands(usize),
    /// As the last word.
    Last,
    /// After a setting's name, if that is a credential's.
    Setting,
}

use Given::{After, Joined, Last, Operands, Option as Value, Setting};

/// The programs, a word that must come first if there is one, and where the password then stands.
const PROGRAMS: &[(&str, &str, Given)] = &[
    ("curl", "", Value("-u --user -U --proxy-user -b --oauth2-bearer")),
    ("http https xh xhs", "", Value("-a")),
    ("mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlsh", "", Joined("-p")),
    ("mariadb mariadb-dump mariadb-admin 7z 7za 7zr 7zz", "", Joined("-p")),
    ("rar unrar", "", Joined("-p -hp")),
    ("mysqladmin mariadb-admin", "password", Operands(0)),
    ("mongo mongosh mongodump mongorestore mongoexport mongoimport", "", Value("-p")),
    ("cqlsh cypher-shell sshpass useradd usermod", "", Value("-p")),
    ("redis-cli valkey-cli", "", Value("-a")),
    ("redis-cli valkey-cli", "auth requirepass", Operands(0)),
    ("sqlcmd bcp osql zip unzip ipmitool mosquitto_pub mosquitto_sub", "", Value("-P")),
    ("sqlplus sqlldr rman expdp impdp", "", After('/')),
    ("smbclient rpcclient smbget smbcacls", "", After('%')),
    ("keytool jarsigner", "", Value("-storepass -keypass -srcstorepass -deststorepass -new")),
    ("keytool", "", Value("-srckeypass -destkeypass")),
    ("openssl", "", Value("-passin -passout -k -K")),
    ("openssl", "passwd", Last),
    ("ssh-keygen", "", Value("-N -P")),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd", "", Value("-w")),
    ("ldappasswd", "", Value("-s -a")),
    ("htpasswd", "-b", Last),
    ("lftp", "", Value("-u --user")),
    ("snmpget snmpwalk snmpset", "", Value("-c -A -X")),
    ("vault bao", "login unseal", Operands(0)),
    ("rabbitmqctl", "add_user change_password authenticate_user", Operands(1)),
    ("security", "add-generic-password add-internet-password", Value("-w")),
    ("security", "unlock-keychain create-keychain", Value("-p")),
    ("docker podman buildah skopeo nerdctl helm oras az oc cf", "login", Value("-p")),
    ("twine", "", Value("-p")),
    ("cargo", "login", Operands(0)),
    ("gh glab", "secret", Value("-b --body")),
    ("az", "secret", Value("--value")),
    ("kubectl oc", "secret", Value("--from-literal")),
    ("aws", "secretsmanager", Value("--secret-string")),
    ("aws", "put-parameter", Value("--value")),
    ("aws git npm pnpm yarn pip poetry bundle gcloud gh pulumi dotnet", "set config", Setting),
];
/// Words that show a command to read a password from its input.
const LOGINS: &str = "login secret chpasswd passwd -S --password-stdin --with-token";

fn entries(program: &str) -> impl Iterator<Item = (&'static str, Given)> {
    let name = path::file_name(program).trim_end_matches(".exe");
    let own = PROGRAMS.iter().filter(move |(programs, ..)| is_in(programs, name));
    own.map(|&(_, first, given)| (first, given))
}

/// Whether `word` is the subcommand `name`, or has the switch `name` in its cluster.
fn names(name: &str, word: &str) -> bool {
    match name.strip_prefix('-') {
        Some(letter) => cluster(word).is_some_and(|letters| letters.contains(letter)),
        None => name.eq_ignore_ascii_case(word),
    }
}

fn cluster(word: &str) -> Option<&str> {
    word.strip_prefix('-').filter(|letters| !letters.starts_with('-'))
}

/// Each of `words` that holds a password, and where in it that starts. A program counts wherever
/// it stands, as it may be behind a wrapper that is not known.
pub fn among(words: &[&str]) -> Vec<(usize, usize)> {
    let mut found = Vec::new();
    let mut seen = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let next = words.get(at + 1).filter(|next| !next.starts_with('-'));
        found.extend(next.filter(|_| is_credential_option(word)).map(|_| (at + 1, 0)));
        if seen.contains(word) || entries(word).next().is_none() {
            continue;
        }
        seen.push(word);
        for (first, given) in entries(word) {
            let is_first = |word: &&str| first.split(' ').any(|name| names(name, word));
            let skipped =
                if first.is_empty() { Some(0) } else { words[at..].iter().position(is_first) };
            if let Some(start) = skipped.map(|skipped| at + skipped + 1) {
                let places = given.find(&words[start..]).into_iter();
                found.extend(places.map(|(word, offset)| (start + word, offset)));
            }
        }
    }
    found
}

impl Given {
    fn find(self, words: &[&str]) -> Vec<(usize, usize)> {
        let all = words.iter().copied().enumerate();
        let operands = all.clone().filter(|(_, word)| !word.starts_with('-'));
        let next = |at: usize| words.get(at + 1).map(|_| (at + 1, 0));
        match self {
            Value(options) => {
                let value = |(at, word): (usize, &str)| match options
                    .split(' ')
                    .filter_map(|it| value_start(word, it))
                    .min()?
                {
                    end if end == word.len() => next(at),
                    start => Some((at, start)),
                };
                all.filter_map(value).collect()
            }
            Joined(options) => {
                let option = |word: &str| options.split(' ').find(|it| word.starts_with(it));
                all.filter_map(|(at, word)| Some((at, option(word)?.len()))).collect()
            }
            // `@path/script.sql` and `//host/share` name no user.
            After(sign) => all
                .filter(|(_, word)| !word.starts_with(['@', '/', '.']))
                .filter_map(|(at, word)| Some((at, word.find(sign)? + 1)))
                .take(1)
                .collect(),
            Operands(first) => operands.skip(first).map(|(at, _)| (at, 0)).collect(),
            Last => operands.map(|(at, _)| (at, 0)).next_back().into_iter().collect(),
            Setting => operands
                .filter(|(_, word)| is_credential_name(word))
                .filter_map(|(at, _)| next(at).filter(|&(next, _)| !words[next].starts_with("--")))
                .collect(),
        }
    }
}

/// Where the value of `option` starts in `word`: `-u`, `-uVALUE`, `-sSu` or `--user=VALUE`.
fn value_start(word: &str, option: &str) -> Option<usize> {
    const LONGEST_CLUSTER: usize = 6;
    match (word.strip_prefix(option), option.len()) {
        (Some(""), _) | (Some(_), 2) => Some(option.len()),
        (Some(rest), _) => rest.starts_with('=').then_some(option.len() + 1),
        (None, 2) => {
            let (switches, value) = cluster(word)?.split_once(option.get(1..)?)?;
            let is_cluster = switches.len() < LONGEST_CLUSTER
                && switches.bytes().all(|byte| byte.is_ascii_alphanumeric())
                && (value.is_empty() || value.contains(':'));
            is_cluster.then_some(word.len() - value.len())
        }
        (None, _) => None,
    }
}

/// Finds the passwords in text that no reader has taken apart, such as a comment or a message.
pub fn in_prose(text: &str, within: Range<usize>, found: &mut Found) {
    let part = text.get(within.clone()).unwrap_or_default();
    for (start, clause) in pieces(part, |character| "\n;|&".contains(character)) {
        let words = pieces(clause, |character| " \t\r\"'`,()[]\\".contains(character));
        let (starts, words): (Vec<_>, Vec<_>) = words.filter(|(_, word)| !word.is_empty()).unzip();
        for (word, offset) in among(&words) {
            let place = starts[word] + offset..starts[word] + words[word].len();
            let place = shift(place, within.start + start);
            // Text that is clean already says `[withheld]` here.
            if words[word] != "withheld" {
                let password = found.literal(text, place);
                found.words.extend(password);
            }
        }
    }
}

/// Whether any word of `text` is a program that may be given a password.
pub fn names_a_program(text: &str) -> bool {
    let mut words = text.split(|it: char| !it.is_ascii_alphanumeric() && !"-_".contains(it));
    words.any(|word| entries(word).next().is_some())
}

pub fn is_login<'a>(words: impl IntoIterator<Item = &'a str>) -> bool {
    words.into_iter().any(|word| is_in(LOGINS, path::file_name(word)))
}

/// Whether a password may have been taken for an operand of `command`, or for a cluster of options.
/// Its words are no longer in order, so which one cannot be told.
pub fn may_be_loose_in(command: &Command) -> bool {
    let bare = || command.flags.iter().filter(|flag| flag.value.is_none());
    let words =
        || command.operands.iter().chain(bare().map(|flag| &flag.name)).map(|word| word.as_str());
    // An option that is not known is taken for a cluster if it has one dash.
    let is_bare = |option: &str| {
        let start = if option.starts_with("--") { option } else { &option[..2] };
        bare().any(|flag| flag.name == option || flag.name == start)
    };
    let applies = |(first, given): (&str, Given)| {
        (first.is_empty() || words().any(|word| first.split(' ').any(|name| names(name, word))))
            && match given {
                Value(options) | Joined(options) => options.split(' ').any(is_bare),
                Setting => words().any(is_credential_name),
                After(sign) => words().any(|word| word.contains(sign)),
                Operands(_) | Last => true,
            }
    };
    let programs = std::iter::once(&command.program).chain(&command.operands);
    words().any(is_credential_option)
        || programs.take(64).flat_map(|program| entries(program)).any(applies)
}
