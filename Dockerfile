# The server, on the light install. See docs/install.md.
FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv --without-pip /opt/qamatch \
    && pip --python /opt/qamatch/bin/python install --constraint constraints.txt "./lite[serve]"

FROM python:3.11-slim
COPY --from=build /opt/qamatch /opt/qamatch
RUN useradd --create-home --uid 10001 qamatch
USER 10001
WORKDIR /home/qamatch
ENV PATH=/opt/qamatch/bin:$PATH
EXPOSE 8000
HEALTHCHECK --start-period=20s --timeout=5s \
    CMD ["python", "-c", "from http.client import HTTPConnection; c = HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]
# A container must listen on every address, even if its port is published on loopback alone. There
# the server would answer to any host name: --allow-host keeps its guard on.
ENTRYPOINT ["qamatch", "serve", "--host", "0.0.0.0", "--allow-host", "localhost"]
