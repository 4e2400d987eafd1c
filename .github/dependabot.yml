version: 2
updates:
  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: weekly
  - package-ecosystem: gomod
    directories: [/, /examples/openstack]
    schedule:
      interval: weekly
    # go.mod holds minimums, and raising one raises every provider's. This leaves only security updates.
    open-pull-requests-limit: 0
