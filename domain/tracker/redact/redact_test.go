package redact_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/redact"
)

// In each case, «» encloses the only text that must be masked.
var secretCases = []string{
	// URLs and forms.
	`GET /login?next=/home&access_token=«made-up-token»&page=2`,
	`https://api.example/v1?key=«made-up-key»`,
	`https://api.example/v1?apiKey=«abcdef»`,
	`https://s3.example/a?X-Amz-Signature=«9f86d081884c7d65»&X-Amz-Expires=60`,
	`/callback?code=«4a0AbCdEfGhIjKlMnOp»&state=x`,
	`/go?to=https%3A%2F%2Fa.example%3Ftoken%3D«abc123»`,
	`user%5Bname%5D=ada&user%5Bpassword%5D=«a%26b»&commit=1`,
	`q=%7B%22password%22%3A«%22hunter2%22%7D»`,
	`user[password]=«hunter2»`,
	`dial postgres://«app:hunter2»@db.internal:5432/shop failed`,
	`redis://«:hunter2»@cache:6379/0`,
	`amqp://«app:hun/ter@2»@queue/`,
	`mongodb+srv://«app:hunter2»@cluster.example/db`,
	`https:\/\/«app:hunter2»@api.example\/`,
	`app:«hunter2»@tcp(db:3306)/shop`,
	`host=db user=app password=«hunter2» dbname=shop`,
	`Server=db;Uid=app;Pwd=«hunter2»;`,
	`POST https://hooks.slack.com/services/«T000/B000/abcdef» failed`,
	// Headers.
	"Authorization: «Basic YWRhOmh1bnRlcjI=»\nHost: a.example",
	"Proxy-Authorization: «Negotiate abc def»",
	"Cookie: «sid=abc; theme=dark»\r\nAccept: */*",
	`X-Api-Key: «made-up-key»`,
	`X-Api-Key: «abcdefgh»`,
	`otp_code=«492817»`,
	`Ocp-Apim-Subscription-Key: «0a1b2c3d»`,
	`sent Bearer «abc.def-123» upstream`,
	`got Basic «YWRhOmh1bnRlcjI=»`,
	// Value formatting in various languages.
	`{User:ada Password:«hunter2»}`,
	`main.Config{APIToken:"«a b c»", Debug:true}`,
	`map[Authorization:«[Bearer abc]» Host:[a.example]]`,
	`{'user': 'ada', 'client_secret': '«it is»'}`,
	`Login(user='ada', password=b'«hunter2»')`,
	`[('Host', 'a.example'), ('Cookie', '«sid=abc»')]`,
	`{"user"=>"ada", "password"=>"«hunter2»"}`,
	`{:api_key=>"«abcdef»"}`,
	`Array ( [password] => «hunter2» )`,
	`{ user: 'ada', refreshToken: '«abcdef»' }`,
	`Credentials(user=ada, password=«hunter2»)`,
	`<user>ada</user><password>«hunter 2»</password>`,
	"name=\"password\"\r\n\r\n«hunter 2»\r\n--edge",
	`body was {\"password\":\"«hun\\\"ter»\",\"user\":\"ada\"}`,
	`cut short: {"user":"ada","password":"«hunt»`,
	`UPDATE users SET password = '«hunter2»' WHERE id = 4`,
	// JSON.
	`{"user":"ada","password":"«hunter2»"}`,
	`{"a":[{"privateKey":"«x y z»"}],"n":1.50}`,
	`{"body":"{\"token\":\"«abcdef»\"}"}`,
	`[["X-Auth-Token","«abcdef»"],["Host","a.example"]]`,
	`[{"name":"Cookie","value":"«sid=abc»"}]`,
	`["app.py","--token","«abcdef»","run"]`,
	`{"pass\u0077ord":"«hunter2»"}`,
	// Commands and sentences.
	`AWS_SECRET_ACCESS_KEY=«abc/def+ghi» ./run`,
	`deploy --password «hunter2» --force`,
	`curl -u ada:«hunter2» https://a.example`,
	`password: «swordfish»`,
	`password: «salt&pepper» was refused`,
	`wrong password «hunter2» for ada`,
	`Invalid API key «abc123def456»`,
	`Invalid API key: «abc123def456»`,
	`mysql -uroot -p«Zq7x!W2» shop`,
	`/usr/bin/mysqldump -p'«two words»' shop`,
	`Command '['mysql', '-p«hunter2»', 'shop']' failed`,
	`["redis-cli","-a","«hunter2»","ping"]`,
	`sshpass -p «hunter2» ssh -p 2222 web-1`,
	`docker login -u ada -p «hunter2» registry.example`,
	`keytool -list -storepass «changeit»`,
	`sqlplus -S scott/«hunter2»@orcl`,
	`smbclient //files/share -U ada%«hunter2»`,
	// SQL.
	`sql=UPDATE users SET password=$1 WHERE id=$2 args=[«hunter2» 4]`,
	`CREATE USER app IDENTIFIED WITH mysql_native_password BY '«hunter2»'`,
	`ALTER ROLE app WITH PASSWORD '«hunter2»'`,
	`INSERT INTO users (email, "password") VALUES ('ada', '«hunter2»')`,
	`UPDATE users SET password = crypt('«hunter2»', gen_salt('bf'))`,
	`Key (tenant, api_key)=(7, «Zq7xW2pLm9Tk») already exists.`,
	`Duplicate entry '«Zq7xW2»' for key 'users.api_key'`,
	"[SQL: INSERT INTO users (email, password) VALUES (?, ?)]\n[parameters: ('ada', '«hunter2»')]",
	"Failed query: select 1 from users where name = $1 and \"token\" = $2\nparams: ada,«abcdef»",
	// URL paths.
	`GET /reset/«cb7x2a4f9d8e7c6b5a49» failed`,
	`https://shop.example/accounts/reset-password/MQ/«c3k1ab-9f86d081884c7d65»/`,
	`https://api.telegram.example/bot1234:«AAH9dqTcvCH1vGWJxfSeofSAs0K5»/send`,
	// Formats that are recognized without a name.
	`charge «4242 4242 4242 4242» declined`,
	`card «378282246310005»`,
	`using «` + "sk_live" + `_4eC39HqLyjWDarjtT1zdp7dc» now`,
	`using «` + "sk_test" + `_made_up_key»`,
	`push as «` + "ghp" + `_0123456789abcdefghijABCDEFGHIJ012345»`,
	`as «` + "AKIA" + `IOSFODNN7EXAMPLE»`,
	`«eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln» expired`,
	"«-----BEGIN RSA PRIVATE KEY-----\nMIIEow\n»-----END RSA PRIVATE KEY-----",
}

var nonSecretCases = []string{
	`KeyError: 'password'`,
	`Unexpected token '<', "<!DOCTYPE "... is not valid JSON`,
	`unexpected token: "}"`,
	`unexpected token: 'glaze_7' at line 3; invalid key: shelf9`,
	`missing key: 'STRIPE_WEBHOOK_SECRET'; missing secret: STRIPE_KEY`,
	`refresh_token: invalid_grant; auth=invalid_client`,
	`mysql -uroot -p shop; mkdir -p /srv/app; psql -p 5432; mysql -P3306`,
	`Key (email)=(ada@shop.example) already exists.`,
	`INSERT INTO users (email, password) VALUES ($1, $2)`,
	`the user identified by email was not found`,
	`/orders/550e8400-e29b-41d4-a716-446655440000/confirm/shipping-address`,
	`/srv/auth/token/RefreshHandlerV2Impl.java`,
	`TokenExpiredError: jwt expired`,
	`oauth2: cannot fetch token: 400 Bad Request`,
	`invalid_token: Signature verification failed`,
	`auth: timeout`,
	`refresh token: connection refused`,
	`password authentication failed for user "app"`,
	`Access denied for user 'app'@'web-1' (using password: YES)`,
	`password: must be at least 8 characters`,
	`Invalid password: too short`,
	`hash password: bcrypt: cost 40 is outside allowed range`,
	`column "password_hash" does not exist`,
	`SELECT id FROM sessions WHERE token = $12 AND password = ? AND api_key = :key`,
	`WHERE secret = %(secret)s`,
	`token=%s password={password} secret=${SECRET} passwd=********`,
	`duplicate key value violates unique constraint "users_pkey"`,
	`cache miss key=user:42:cart`,
	`no such key: invoices/2027/march.pdf`,
	`missing key: billing_address_line`,
	`session=42 tokens=1500 max_tokens=4096 token_count=123456 token_type=Bearer`,
	`auth_method=oauth2 password_length=128 token_expires_at=2027-01-02T10:00:00Z`,
	`author=ada authority=login.example passenger=bob bypass=cache keyboard=qwerty-uk`,
	`authenticated user_10442 with oauth2 provider-7`,
	`401 Unauthorized: bad_request`,
	`dial tcp auth-service:8080: connection refused`,
	`at verify (/srv/app/auth.js:42:7)`,
	`auth::Session::load failed`,
	`Bearer token is missing. Basic validation failed`,
	`{"password":"","token":null,"authenticated":false,"credentials":{}}`,
	`{ "spaced" : [1, 2.0] }`,
	`{"PWD":"/srv/app","npm_package_version":"1.2.3"}`,
	`https://shop.example/u/ada@example.com?next=a@b&code=404`,
	`git clone ssh://git@git.example/shop.git`,
	`http://[::1]:8080/a@b`,
	`docker run -u 1000:1000 shop`,
	`order 4000123412341235 at 1798914161717, pi 3.4242424242424242`,
	`trace ff1074e4d37088617ebd6dfb26aa5da9 user 550e8400-e29b-41d4-a716-446655440000`,
	`region ASIA-PACIFIC-SOUTH-1, package sk-learn-extras-0-3`,
	"\x1b[31mred\x1b[0m café 密码错误",
}

func parseMarkedCase(marked string) (input, expected string) {
	before, rest, _ := strings.Cut(marked, "«")
	secret, after, _ := strings.Cut(rest, "»")
	return before + secret + after, before + redact.Mask + after
}

func TestRedactTextMasksOnlyTheSecret(t *testing.T) {
	for _, marked := range secretCases {
		input, expected := parseMarkedCase(marked)
		// Redaction must be idempotent, because it runs again on read.
		for _, text := range []string{input, expected} {
			if actual := redact.RedactText(text); actual != expected {
				t.Errorf("%s\n     got %s\nexpected %s", text, actual, expected)
			}
		}
	}
}

func TestRedactTextPreservesNonSecrets(t *testing.T) {
	for _, text := range nonSecretCases {
		if actual := redact.RedactText(text); actual != text {
			t.Errorf("%s\nbecame %s", text, actual)
		}
	}
}

func TestRedactTextIgnoresANSICodes(t *testing.T) {
	// The second is as grep --color writes it.
	for _, input := range []string{"\x1b[36mpassword\x1b[0m=hunter2", "\x1b[01;31m\x1b[Kpassword\x1b[m\x1b[K=hunter2"} {
		if actual := redact.RedactText(input); actual != "password="+redact.Mask {
			t.Errorf("%q", actual)
		}
	}
}

func TestRedactSourceLineMasksOnlyLiterals(t *testing.T) {
	for _, marked := range []string{
		`API_KEY = "«abcdef»"`,
		`password := "«hunter2»"`,
		`connect(user="app", password='«hunter2»')`,
		`const db = "postgres://«app:hunter2»@db/shop";`,
		`fetch("/v1?token=«abcdef»")`,
		`token = request.headers["X-Api-Token"]`,
		`def sign_in(user, token):`,
		`if password == stored: return verify(token)`,
		`password = form.get("password", "")`,
		`url = f"/v1?token={token}"`,
		"headers = { Authorization: `Bearer ${token}` };",
		`token_type = "access"`,
	} {
		input, expected := parseMarkedCase(marked)
		if input == marked {
			expected = input
		}
		if actual := redact.RedactSourceLine(input); actual != expected {
			t.Errorf("got %s\nexpected %s", actual, expected)
		}
	}
}

func TestMatchesRedactedComparesUnmaskedParts(t *testing.T) {
	const line = `connect("app", "hunter2", port)`
	for redacted, expected := range map[string]bool{
		line: true, `connect("app", "[Filtered]", port)`: true, `connect("[Filtered]", "[Filtered]", port)`: true,
		`connect("app"`: false, `dial("app", "[Filtered]", port)`: false, `connect("app", "[Filtered]")`: false, `connect([Filtered];[Filtered])`: false,
	} {
		if redact.MatchesRedacted(line, redacted) != expected {
			t.Errorf("%s: expected %t", redacted, expected)
		}
	}
}

// newEventWithText returns an event with text in every field that can contain a
// secret.
func newEventWithText(text, token string) event.Event {
	pairs := []event.Pair{{Key: "value", Value: text}}
	frames := []event.Frame{{Path: "/srv/app/auth.py", Function: "check_token", Code: text, Before: []string{text}, After: []string{text}, Vars: pairs}}
	return event.Event{
		Message: text, Template: text, Transaction: text, Fingerprint: []string{text}, Tags: pairs, Extra: pairs, Stack: frames,
		Exceptions:  []event.Exception{{Type: "AuthError", Value: text, Frames: frames}},
		Breadcrumbs: []event.Breadcrumb{{Message: text, Category: text, Data: pairs}},
		Request:     event.Request{URL: text, Query: text, Body: text, Headers: []event.Pair{{Key: "Authorization", Value: token}}},
	}
}

func TestRedactEventMasksNamedSecretInEveryField(t *testing.T) {
	for _, header := range []string{"Token made-up-1", `["Bearer made-up-1"]`, "'made-up-1'", "theme=dark; sid=made-up-1"} {
		input := newEventWithText(`use("made-up-1")`, header)
		if diff := cmp.Diff(newEventWithText(`use("[Filtered]")`, redact.Mask), redact.RedactEvent(input)); diff != "" {
			t.Error(header, diff)
		}
		if diff := cmp.Diff(newEventWithText(`use("made-up-1")`, header), input); diff != "" {
			t.Error("The event given was changed:", diff)
		}
	}
}

func TestRedactEventDoesNotPropagateAmbiguousSecret(t *testing.T) {
	actual := redact.RedactEvent(event.Event{Message: "no row MUG-7-RED", Tags: []event.Pair{{Key: "stock_key", Value: "MUG-7-RED"}}})
	if actual.Message != "no row MUG-7-RED" {
		t.Error(actual.Message)
	}
}

func TestRedactBatchMasksSpansAndLogs(t *testing.T) {
	const text = "GET /a?token=hunter2"
	out, _ := json.Marshal(redactBatch(event.Batch{Spans: []event.Span{{Name: text}}, Logs: []event.Log{{Body: text}}}))
	if strings.Count(string(out), "GET /a?token=[Filtered]") != 2 {
		t.Errorf("%s", out)
	}
}

func TestRedactBatchMasksBoundParameters(t *testing.T) {
	const statement = "UPDATE users SET name = ?, password = ?"
	for _, span := range []event.Span{
		{Name: statement, Attributes: []event.Pair{{Key: "db.params", Value: `["ada","swordfish"]`}}},
		{Attributes: []event.Pair{{Key: "db.query.text", Value: statement}, {Key: "db.query.parameter.0", Value: "ada"}, {Key: "db.query.parameter.1", Value: "swordfish"}}},
	} {
		encoded, _ := json.Marshal(redactBatch(event.Batch{Spans: []event.Span{span}}))
		if strings.Contains(string(encoded), "swordfish") || !strings.Contains(string(encoded), "ada") {
			t.Errorf("%s", encoded)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, marked := range secretCases {
		input, _ := parseMarkedCase(marked)
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, actual := range []string{redact.RedactText(text), redact.RedactSourceLine(text)} {
			if (actual != text && !strings.Contains(actual, redact.Mask)) || (utf8.ValidString(text) && !utf8.ValidString(actual)) {
				t.Errorf("%q became %q", text, actual)
			}
		}
	})
}

func redactBatch(batch event.Batch) event.Batch {
	redacted, secrets := redact.RedactBatch(batch)
	return secrets.MaskBatch(redacted)
}
