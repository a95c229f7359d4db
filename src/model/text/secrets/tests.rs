use crate::model::text::Words;

const RANDOM: &str = "Vt4c09e1b7d2a58fQm";
const HEXADECIMAL: &str = "3f9a7c1e5b2d4f6a8c0e1b3d5f7a9c2e";
const CHOSEN: &str = "hunter22";
const WORD: &str = "swordfish";

/// Each form masks each of these values in the place of its `§`, and nothing else, however often it is masked.
fn assert_masked(values: &[&str], forms: &[&str]) {
    let mut faults = Vec::new();
    for (form, value) in forms.iter().flat_map(|form| values.iter().map(move |value| (form, value))) {
        let masked = Words::new(form.replace('§', value));
        if masked.as_str() != form.replace('§', "[secret]") || Words::new(&masked) != masked {
            faults.push(format!("{form} with {value}: {masked}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_setting_holds_a_secret_however_plain() {
    let forms = [
        "DB_PASSWORD=§ npm test",
        "export SMTP_PASS='§'; make deploy",
        "JWT_SECRET_PROD=§",
        "POSTGRES_PASSWORD: §",
        "password: §",
        r#"{"apiKey": "§", "region": "eu"}"#,
        r#"{\"password\":\"§\"}"#,
        "client_secret = '§'",
        "<password>§</password>",
        "Server=db;Uid=app;Pwd=§;Encrypt=yes",
        "CREATE USER app IDENTIFIED BY '§'",
        "ALTER ROLE app WITH PASSWORD '§';",
        "psql postgres://app:§@db/shop",
        "/home/dev/https:/me:§@example.com/a.md",
        "app:§@tcp(db:3306)/shop",
        "db.example.com:5432:shop:app:§",
    ];
    assert_masked(&[RANDOM, HEXADECIMAL, CHOSEN, WORD], &forms);
}

#[test]
fn a_programs_password_is_known_by_its_flag() {
    let forms = [
        "mysql -u root -p§ shop",
        "sshpass -p § ssh -p 2222 web1",
        "docker login -u ci -p § registry.example.com",
        "redis-cli -a § ping",
        "login --password § -v",
        "curl -u me:§ https://example.com",
        "smbclient //nas/docs -U 'me%§'",
        "sqlplus app/§@orcl",
        "security unlock-keychain -p § build.keychain",
        "xfreerdp /u:me /p:§ /v:desk",
        "signtool.exe sign /p § setup.exe",
        "echo § | sudo -S make install",
        "echo 'app:§' | sudo chpasswd",
    ];
    assert_masked(&[RANDOM, HEXADECIMAL, CHOSEN, WORD], &forms);
}

#[test]
fn a_sentence_needs_a_value_that_is_no_word() {
    let forms = [
        "The password is §.",
        "the password for the staging admin is §",
        "**Password:** §",
        "use § as the password",
        "Mot de passe : §",
        "la clé API est §",
        "ma clé d'accès : §",
        "le mot de passe de la base est §, merci",
        "数据库密码是§，别提交",
        "密钥：§",
        "| user | password |\n|---|---|\n| app | § |",
        "aws configure set aws_secret_access_key §",
        r#"define('DB_PASSWORD', '§');"#,
        r#"const API_TOKEN: &str = "§";"#,
        "curl -H 'Authorization: Bearer §' x",
        "X-Api-Key: §",
        "Cookie: theme=dark; sid=§",
        "htpasswd -b users app §",
        "curl https://pay.example.com -u §:",
    ];
    assert_masked(&[RANDOM, HEXADECIMAL, CHOSEN], &forms);
}

#[test]
fn a_vague_name_needs_a_random_value() {
    let forms = [
        "Mailgun key: §",
        "https://§@git.example.com/shop.git",
        "https://example.com/map?q=Lyon&key=§&zoom=3",
        "https://hooks.example.com/services/T1/B2/§",
        "vault login §",
        "Here is the token:\n\n§",
        "- name: API_TOKEN\n  value: §",
    ];
    assert_masked(&[RANDOM, HEXADECIMAL], &forms);
}

#[test]
fn a_password_is_masked_whole_whatever_marks_it_has() {
    assert_masked(&["Xy7&a/b;c", "p@ss w0rd"], &["export DB_PASSWORD='§'; make", r#""password": "§","#]);
    assert_masked(&["ab/cd+ef", "p@ss", "a#b?c1"], &["postgres://app:§@db/shop", "AWS_SECRET_ACCESS_KEY=§ go test"]);
    assert_masked(&["20261229"], &["密码是§", "the password is §"]);
}

#[test]
fn some_secrets_need_no_place() {
    let key = |prefix: &str| format!("{prefix}{}", "a1B2".repeat(6));
    let private_key = "-----BEGIN RSA PRIVATE KEY-----\nMII\n-----END RSA PRIVATE KEY-----";
    assert_masked(&[&key("sk-ant-api03-"), &key("ghp_"), &key(&key("")), private_key], &["use § here.", "(§)"]);
    assert_masked(&[&format!("-----BEGIN PRIVATE KEY-----\n{}", "MIIEvQ".repeat(9))], &["§\nand so on"]);
}

#[test]
fn ordinary_text_is_left_alone() {
    let texts = [
        "never log the token, and the password is required",
        "send credentials: \"include\" with fetch",
        "use PRIMARY_KEY=order_id and SORT_KEY=created_at",
        "the token is base64 encoded, and the password is argon2id hashed",
        "max_tokens=4096, token: String, let token = next_token();",
        "password: string",
        r"C:\Users\dev\node_modules\@scope\a.js file:/C:/dev/logo@2x.png -v data:/srv:ro",
        "a hit on key: cargo-deps-linux-gnu-3f9a7c1e5b2d4f6a8c0e1b3d5f7a9c2e",
        r#"<div id=\"el-GJNSqsKAvb7LMh2EE\" data-session=\"\">"#,
        "let jwt = makeJWTWithExpNbf(now);",
        "connect(user=user, password=pw)",
        "password = request.form['password']",
        r#""password": "Password is too short""#,
        "API_KEY=your-key-here PASSWORD_FILE=/run/secrets/db PWD=/home/dev TOKEN_TTL=3600s",
        "GITHUB_TOKEN=$TOKEN gh pr view https://example.com:8080/a@b",
        "postgres://app:${DB_PASSWORD}@db/shop",
        "the token fix is 72a7142b655090da456035181f15211ef2f11dca in 0276a600-2f22-4d2b-844c-3feb9c5aa108",
        "--- PASS: TestShadowBranchOverlap_DismissAndStartFresh2",
        "mysql -u root -p shop; docker run -u 1000:1000 -p 8080:80 web; mkdir -p v2beta1",
        "use sk-learn-style-estimators, npm_config_registry and Basic authentication",
        "the apiKey missing! OPENAI_API_KEY=sk-... and the same key: gemini-2.5-flash-image",
        "reject files with -----BEGIN RSA PRIVATE KEY----- in them",
        "never use the --password flag; openssl req -keyout a.pem; proxy_pass backend:8080;",
        "pg_dump --no-password shop_production; ansible-playbook --ask-become-pass site2.yml",
        "le mot de passe est obligatoire",
        "密码是必填的，令牌有效期为24小时",
    ];
    for text in texts {
        assert_eq!(Words::new(text).as_str(), text);
    }
}

#[test]
fn the_dash_of_a_removed_line_makes_no_flag() {
    for line in ["-Secret      Drawer      Holds the till's float.", "-Token    Voucher", "-password resets go by mail"]
    {
        let patch = format!("@@ -1 +0,0 @@\n{line}\n");
        assert!(super::find(&patch, super::Doubt::Any).is_empty(), "{line}");
    }
    let flags = [
        "till -password marzipan now",
        "till \\\n-password marzipan \\\n-user ann",
        "till\n-password marzipan -user ann",
        "till\n--password   marzipan now",
        "@@\n-token   marzipan42 is ours",
        "@@\n-PASSWORD=marzipan till",
    ];
    for text in flags {
        assert!(!Words::new(text).as_str().contains("marzipan"), "{text}");
    }
}

proptest::proptest! {
    #[test]
    fn no_text_trips_the_search(
        pieces in proptest::collection::vec(
            "password|Cookie|clé|密码|是| BY |IDENTIFIED|mysql|echo |sudo|://|@tcp\\(|Ab3dE9xQz1|-p|5432|[ \n:=@/|,;&'\"`\\\\*«é😀]",
            0..14,
        )
    ) {
        let text = pieces.concat();
        let secrets = super::find(&text, super::Doubt::Any);
        proptest::prop_assert!(secrets.iter().all(|secret| !secret.is_empty() && text.get(secret.clone()).is_some()));
    }
}
