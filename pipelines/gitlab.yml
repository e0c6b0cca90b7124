# For .gitlab-ci.yml. Set the CI/CD variable APOLOM_URL to where Apolom's source is.
requirements:
  image: rust:1-bookworm
  script:
    - apt-get update && apt-get install -y --no-install-recommends scilab
    - cargo install --locked --git "$APOLOM_URL" apolom-cli
    - apolom run --junit report.xml --html report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: report.xml
