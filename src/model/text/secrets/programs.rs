//! The passwords that programs take by a short flag or by position, where no name gives them away.

use super::addresses::is_password;
use super::values::{QUOTES, ValueLook, look};
use super::{Span, ahead, behind, span_of};
use crate::model::shell::{self, ShellStep};
use crate::model::text::is_among;

const LONGEST_COMMAND: usize = 1000;

#[derive(Clone, Copy)]
enum PassingWay {
    /// `-p secret` or `-psecret`.
    Flag(&'static str),
    /// `-psecret` alone: with a space, the program asks for the password.
    Joined(&'static str),
    /// `-k secret` alone: other flags start with the same letter.
    Spaced(&'static str),
    /// `-p`, but only in its `login` command.
    Login,
    /// `-u user:secret`, with one of these flags and this separator.
    Pair(&'static str, char),
    /// `user/secret@database`.
    Oracle,
    /// The last operand, when one of these words is among the arguments.
    Last(&'static str),
    /// What the step before it prints, when one of these words is among the arguments or none is listed.
    Piped(&'static str),
}

fn ways(program: &str) -> &'static [PassingWay] {
    use PassingWay::{Flag, Joined, Last, Login, Oracle, Pair, Piped, Spaced};
    match program {
        "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mariadb" => &[Joined("-p")],
        "mariadb-dump" | "mariadb-admin" | "mysqlsh" => &[Joined("-p")],
        "7z" | "7za" | "rar" | "unrar" => &[Joined("-p")],
        "sshpass" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "cqlsh" | "cypher-shell" => &[Flag("-p")],
        "sqlcmd" | "bcp" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool" | "zip" | "unzip" => &[Flag("-P")],
        "ldapsearch" | "ldapadd" | "ldapmodify" | "ldapdelete" | "ldapwhoami" => &[Flag("-w")],
        "redis-cli" | "valkey-cli" | "redis-benchmark" => &[Flag("-a")],
        "openssl" => &[Spaced("-k")],
        "twine" | "beeline" | "rdesktop" | "psexec" | "certutil" => &[Flag("-p")],
        "xfreerdp" | "wfreerdp" => &[Joined("/p:")],
        "security" => &[Spaced("-p -P -w")],
        "snmpwalk" | "snmpget" | "snmpset" => &[Spaced("-A")],
        "dotnet" => &[Spaced("-k")],
        "skopeo" | "buildah" => &[Pair("--creds --src-creds --dest-creds", ':')],
        "signtool" => &[Spaced("/p")],
        "schtasks" => &[Spaced("/RP /rp /P /p")],
        "docker" | "podman" | "helm" | "az" | "oc" | "cf" => &[Login, Piped("--password-stdin")],
        "curl" | "etcdctl" => &[Pair("-u --user -U --proxy-user", ':')],
        "http" | "https" | "xh" => &[Pair("-a --auth", ':')],
        "smbclient" | "rpcclient" => &[Pair("-U --user", '%')],
        "sqlplus" | "expdp" | "impdp" => &[Oracle],
        "lftp" => &[Pair("-u", ',')],
        "htpasswd" | "mosquitto_passwd" => &[Last("-b -bc -cb -nb -bn -bB -Bb -nbB -Bbn -bnB -Bbc")],
        "rabbitmqctl" => &[Last("add_user change_password")],
        "net" => &[Last("user use")],
        "mc" => &[Last("alias")],
        "sudo" => &[Piped("-S")],
        "chpasswd" | "kinit" => &[Piped("")],
        _ => &[],
    }
}

/// The password of the command that starts at this token, if it has one.
pub(super) fn password(text: &str, token: &Span) -> Option<Span> {
    let ways = ways(text[token.clone()].trim_end_matches(".exe"));
    if ways.is_empty() || !text[token.end..].starts_with([' ', '\n']) && token.end < text.len() {
        return None;
    }
    // The program itself is left out, so that a wrapper such as `sudo` keeps its own flags.
    let arguments = arguments(ahead(text, token.end, LONGEST_COMMAND));
    let found = ways.iter().find_map(|way| way.find(&arguments, &text[..token.start]))?;
    let found = found.trim_matches(QUOTES);
    is_password(found).then(|| span_of(found, text))
}

fn arguments(rest: &str) -> Vec<&str> {
    let goes_on = !rest.starts_with('\n');
    shell::each_step(rest).next().filter(|_| goes_on).map(|step| step.words).unwrap_or_default()
}

impl PassingWay {
    fn find<'a>(self, arguments: &[&'a str], before: &'a str) -> Option<&'a str> {
        let has = |words: &str| arguments.iter().any(|argument| is_among(argument, words));
        match self {
            Self::Flag(flag) => after(arguments, flag).or_else(|| joined(arguments, flag)),
            Self::Joined(flag) => joined(arguments, flag),
            Self::Spaced(flag) => after(arguments, flag),
            Self::Login => after(arguments, "-p").filter(|_| arguments.iter().take(2).any(|word| *word == "login")),
            Self::Pair(flags, separator) => secret_half(after(arguments, flags)?, separator),
            Self::Oracle => arguments.iter().find(|word| !word.starts_with('-'))?.split_once('/')?.1.split('@').next(),
            Self::Last(words) => last_operand(arguments).filter(|last| has(words) && look(last) >= ValueLook::Mixed),
            Self::Piped(words) => printed(before).filter(|_| words.is_empty() || has(words)),
        }
    }
}

fn after<'a>(arguments: &[&'a str], flags: &str) -> Option<&'a str> {
    arguments.windows(2).find(|pair| is_among(pair[0], flags)).map(|pair| pair[1])
}

fn joined<'a>(arguments: &[&'a str], flag: &str) -> Option<&'a str> {
    arguments.iter().find_map(|argument| argument.strip_prefix(flag).filter(|value| !value.is_empty()))
}

/// An API takes its key in the place of the user when the login has no password.
fn secret_half(login: &str, separator: char) -> Option<&str> {
    let (user, password) = login.trim_matches(QUOTES).split_once(separator)?;
    Some(if password.is_empty() && look(user) >= ValueLook::Mixed { user } else { password })
}

fn last_operand<'a>(arguments: &[&'a str]) -> Option<&'a str> {
    arguments.iter().copied().rfind(|argument| !argument.starts_with(['-', '/']))
}

/// What an `echo` at the end of this text pipes on, less the user of `user:password`.
fn printed(before: &str) -> Option<&str> {
    let line = behind(before, before.len(), LONGEST_COMMAND).rsplit('\n').next()?;
    let source = line.trim_end().trim_end_matches("sudo").trim_end().strip_suffix('|')?;
    let start = source.rfind("echo ").or_else(|| source.rfind("printf "))?;
    let ShellStep { words, .. } = shell::each_step(&source[start..]).next()?;
    words[1..].last().map(|word| word.split_once(':').map_or(*word, |(_, password)| password))
}
