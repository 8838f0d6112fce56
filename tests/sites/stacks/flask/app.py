import json
from pathlib import Path

from flask import Flask, flash, redirect, render_template, request
from flask_login import LoginManager, UserMixin, current_user, login_required, login_user, logout_user
from flask_sqlalchemy import SQLAlchemy
from werkzeug.security import check_password_hash, generate_password_hash

app = Flask(__name__, static_folder="resources")
app.config.update(SECRET_KEY="tide", SQLALCHEMY_DATABASE_URI="sqlite:///site.db")
db, seed = SQLAlchemy(app), json.loads(Path("resources/data.json").read_text())
LoginManager(app).user_loader(lambda number: db.session.get(User, number))


class User(UserMixin, db.Model):
    id = db.Column(db.Integer, primary_key=True)
    name, email, hash = (db.Column(db.Text) for _ in range(3))


class Story(db.Model):
    id = db.Column(db.Integer, primary_key=True)
    title, group, amount, text = (db.Column(db.Text) for _ in range(4))
    upload = db.Column(db.LargeBinary)
    comments = db.Column(db.JSON, default=list)


def saved(row):
    db.session.add(row)
    db.session.commit()
    return row


def new_user(name, email, password):
    return saved(User(name=name, email=email, hash=generate_password_hash(password, "pbkdf2:sha256:1000")))


def page(view, **values):
    return render_template("page.html", view=view, groups=seed["groups"], **values)


@app.get("/")
def stories():
    return page("list", stories=Story.query.filter(Story.title.contains(request.args.get("q", ""))))


@app.route("/login", methods=["GET", "POST"])
def login():
    if form := request.form:
        user = User.query.filter_by(email=form["email"]).first()
        if user and check_password_hash(user.hash, form["password"]):
            login_user(user)
            return redirect("/")
        flash("Wrong email or password")
    return page("login")


@app.route("/register", methods=["GET", "POST"])
def register():
    return redirect("/") if request.form and login_user(new_user(**request.form)) else page("register")


@app.post("/logout")
def logout():
    logout_user()
    return redirect("/")


@app.get("/<int:number>/")
def story(number):
    return page("story", story=db.get_or_404(Story, number))


@app.get("/<int:number>/upload.png")
def picture(number):
    return db.get_or_404(Story, number).upload, {"Content-Type": "image/png"}


@app.route("/new", methods=["GET", "POST"])
@app.route("/<int:number>/<any(edit, delete, upload, comment):view>", methods=["GET", "POST"])
@login_required
def change(number=None, view="edit"):
    story, form = db.get_or_404(Story, number) if number else Story(), request.form
    if request.method == "GET":
        return page(view, story=story)
    if view == "delete":
        db.session.delete(story)
        db.session.commit()
        return redirect("/")
    if view == "upload":
        story.upload = request.files["file"].read()
    elif view == "comment" and form["text"].strip():
        story.comments = [*story.comments, f"{current_user.name}: {form['text']}"]
    elif view == "comment":
        flash("Write something first")
    elif form["title"].strip():
        for name in "title", "group", "amount", "text":
            setattr(story, name, form[name])
    else:
        flash("Headline is required")
        return page(view, story=story)
    return redirect(f"/{saved(story).id}/")


with app.app_context():
    db.create_all()
    for account in seed["accounts"]:
        new_user(**account)
    for item in seed["items"]:
        saved(Story(**{name: item[name] for name in ("title", "group", "amount", "text")}))
    db.engine.dispose()
