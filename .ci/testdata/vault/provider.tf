provider "vault" {
  address          = "http://127.0.0.1:8200"
  token            = "dummy"
  max_retries      = 0
  skip_child_token = true
}
