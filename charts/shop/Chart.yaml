apiVersion: v2
name: shop
description: An application described by deploy/<entity>.yaml files, such as the bundled shop, at one commit.
version: 0.1.0
