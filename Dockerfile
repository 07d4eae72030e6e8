FROM python:3.11-slim-trixie AS build

WORKDIR /source
RUN python -m venv /opt/makegood
COPY . .
# The versions that the tests ran with, and none of the tools that ran them.
RUN /opt/makegood/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.11-slim-trixie

# For `makegood backup` and `restore`. They must be no older than the server in compose.yaml, and trixie has these.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home makegood \
    && install --directory --owner makegood --group makegood /var/cache/makegood /shop
COPY --from=build /opt/makegood /opt/makegood
ENV PATH=/opt/makegood/bin:$PATH \
    MAKEGOOD_CACHE=/var/cache/makegood
USER 10001
WORKDIR /shop
# With the models in the image, a start needs no network.
RUN makegood prepare

EXPOSE 8000
# The first start reads every help page.
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["makegood"]
CMD ["serve", "--host", "0.0.0.0"]
