image: any-image-with-python-and-the-sdk
services: {}
