provider "acme" {
  folder = "fake-api"
}
