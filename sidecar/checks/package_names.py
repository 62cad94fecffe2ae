"""Well-known packages whose import name can't be worked out from their own. All in lower case."""


def _pairs(text: str) -> dict[str, str]:
    return {package: names.replace(",", " ") for package, _, names in (pair.partition("=") for pair in text.split())}


PYTHON_NAMESPACES = ("azure", "backports", "google", "jaraco", "opentelemetry", "ruamel", "sphinxcontrib", "zope")

GO_STANDARD = (
    "archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding|errors|expvar|flag|fmt|go"
    "|hash|html|image|index|io|iter|log|maps|math|mime|net|os|path|plugin|reflect|regexp|runtime|slices|sort|strconv"
    "|strings|sync|syscall|testing|text|time|unicode|unique|unsafe|weak"
)
"""The roots of Go's standard library. A ban on `errors` doesn't mean `github.com/pkg/errors`."""

IMPORTED_AS = {
    "python": _pairs(
        """
        apache-airflow=airflow argon2-cffi=argon2 attrs=attr beautifulsoup4=bs4 biopython=bio discord-py=discord
        django-cors-headers=corsheaders django-filter=django_filters djangorestframework=rest_framework dnspython=dns
        faiss-cpu=faiss faiss-gpu=faiss gitpython=git google-api-python-client=googleapiclient google-re2=re2
        grpcio=grpc kafka-python=kafka msgpack-python=msgpack mysql-connector-python=mysql.connector
        mysqlclient=mysqldb opencv-contrib-python=cv2 opencv-python=cv2 opencv-python-headless=cv2 paho-mqtt=paho.mqtt
        pdfminer-six=pdfminer pillow=pil protobuf=google.protobuf psycopg-binary=psycopg psycopg2-binary=psycopg2
        pycryptodome=crypto pycrypto=crypto pycryptodomex=cryptodome pygithub=github pygobject=gi pyjwt=jwt
        pymupdf=fitz pynacl=nacl pyopenssl=openssl pyserial=serial pystemmer=stemmer python-dateutil=dateutil
        python-decouple=decouple python-docx=docx python-dotenv=dotenv python-jose=jose python-ldap=ldap
        python-magic=magic python-multipart=multipart python-pptx=pptx python-slugify=slugify
        python-socketio=socketio python-telegram-bot=telegram pytorch=torch pyyaml=yaml pyzmq=zmq
        scikit-image=skimage scikit-learn=sklearn tortoise-orm=tortoise websocket-client=websocket
        """
    ),
    "jvm": _pairs(
        """
        com.fasterxml.jackson.core:jackson-annotations=com.fasterxml.jackson.annotation
        com.fasterxml.jackson.core:jackson-databind=com.fasterxml.jackson.databind
        com.google.code.gson:gson=com.google.gson com.google.guava:guava=com.google.common
        com.google.inject:guice=com.google.inject com.squareup.okhttp3:okhttp=okhttp3
        com.squareup.retrofit2:retrofit=retrofit2 commons-codec:commons-codec=org.apache.commons.codec
        commons-collections:commons-collections=org.apache.commons.collections
        commons-io:commons-io=org.apache.commons.io commons-lang:commons-lang=org.apache.commons.lang
        commons-logging:commons-logging=org.apache.commons.logging io.projectreactor:reactor-core=reactor.core
        io.reactivex.rxjava2:rxjava=io.reactivex io.reactivex.rxjava3:rxjava=io.reactivex.rxjava3
        joda-time:joda-time=org.joda.time log4j:log4j=org.apache.log4j
        junit:junit=junit.framework,org.junit.test,org.junit.assert,org.junit.before,org.junit.after,org.junit.runner
        org.apache.httpcomponents:httpclient=org.apache.http org.hibernate.orm:hibernate-core=org.hibernate
        org.jetbrains.kotlinx:kotlinx-coroutines-core=kotlinx.coroutines org.projectlombok:lombok=lombok
        """
    ),
    "php": _pairs(
        r"""
        doctrine/orm=doctrine\orm guzzlehttp/guzzle=guzzlehttp laravel/framework=illuminate monolog/monolog=monolog
        nesbot/carbon=carbon phpunit/phpunit=phpunit ramsey/uuid=ramsey\uuid twig/twig=twig
        """
    ),
    "ruby": _pairs("activerecord=active_record activesupport=active_support concurrent-ruby=concurrent rubyzip=zip"),
}
