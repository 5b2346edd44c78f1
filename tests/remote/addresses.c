/* Which URL is asked for, and how URLs are shown. Nothing here makes a connection. */
#include "base/url.h"
#include "io/remote/address.h"
#include "io/remote/curl.h"
#include "support.h"

static address found;

static tuff_status resolve(const char *url, const char *variable, const char *value)
{
    CHECK(clearenv() == 0 && (!variable || setenv(variable, value, 1) == 0));
    CHECK_OK(curl_join());
    tuff_status rc = address_init(&found, url);
    curl_leave();
    return rc;
}

static void buckets(void)
{
    static const struct {
        const char *url, *variable, *value, *index;
    } cases[] = {
        {"s3://b/r", NULL, NULL, "https://b.s3.us-east-1.amazonaws.com/r/index"},
        {"S3://b", "AWS_REGION", "eu-west-1", "https://b.s3.eu-west-1.amazonaws.com/index"},
        {"s3://b/r/", "AWS_DEFAULT_REGION", "cn-1", "https://b.s3.cn-1.amazonaws.com.cn/r/index"},
        {"s3://b.c/r", "AWS_REGION", "", "https://s3.us-east-1.amazonaws.com/b.c/r/index"},
        {"s3://b@c:1/r", NULL, NULL, "https://s3.us-east-1.amazonaws.com/b%40c%3A1/r/index"},
        {"s3://b/#1 ?", "AWS_ENDPOINT_URL", "http://[::1]:9/", "http://[::1]:9/b/%231%20%3F/index"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        url_text index;
        CHECK_OK(resolve(cases[i].url, cases[i].variable, cases[i].value));
        address_of(&found, "index", &index);
        CHECK_TEXT(index.text, cases[i].index);
    }
    CHECK_ERROR(resolve("s3:///r", NULL, NULL), TUFF_ERR_ARGUMENT, "no bucket");
    CHECK_ERROR(resolve("s3://b/r", "AWS_REGION", "x/"), TUFF_ERR_ARGUMENT, "AWS_REGION");
    CHECK_ERROR(resolve("s3://b/r", "AWS_ENDPOINT_URL", "x"), TUFF_ERR_ARGUMENT, "ENDPOINT");
    CHECK_ERROR(resolve("s3://b/r", "AWS_ACCESS_KEY_ID", "x"), TUFF_ERR_ARGUMENT, "both");
}

static void origins(void)
{
    CHECK_OK(resolve("s3://b/r", "AWS_ENDPOINT_URL", "https://localhost"));
    CHECK(address_has_origin_of(&found, "https://LOCALHOST/c"));
    CHECK(!address_has_origin_of(&found, "http://localhost/c"));
    CHECK(!address_has_origin_of(&found, "https://localhost:1/c"));
    CHECK(!address_has_origin_of(&found, "https://localhost@127.0.0.2/c"));
}

static void secrets(void)
{
    static const char *const cases[][2] = {
        {"https://me:a@b@localhost/r@1?k=v", "https://localhost/r@1"},
        {"http://localhost/a run?k=v: why? a@b", "http://localhost/a run: why? a@b"},
        {"s3://b/r?1 and \"http://localhost?2\" differ",
         "s3://b/r and \"http://localhost\" differ"},
        {"http://localhost: who? me@here", "http://localhost: who? me@here"},
        {"runs/what?.tuff", "runs/what?.tuff"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        test_text text = test_format("%s", cases[i][0]);
        hide_url_secrets(text.text);
        CHECK_TEXT(text.text, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    static const test_case cases[] = {TEST_CASE(buckets), TEST_CASE(origins), TEST_CASE(secrets)};
    return test_main(argc, argv, cases, LENGTH(cases));
}
