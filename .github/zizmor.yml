# dist generates release.yml, so these findings cannot be fixed there. Only someone who can push a tag starts it.
rules:
  excessive-permissions:
    ignore: [release.yml]
  secrets-inherit:
    ignore: [release.yml]
  template-injection:
    ignore: [release.yml]
  # No job of the release runs in a container.
  unpinned-images:
    ignore: [release.yml]
