"""Plain replies, model-written and model-labelled."""


def lines(text):
    return text.strip().splitlines()


STEPS = [
    *lines("""
Okay. Now let me open the second file.
That failed. I'll correct the path and try again.
I'll grep the logs for that error.
I'll figure out why it does not work.
Let me spin up the container.
I should double-check the config first.
I am now compressing the folder.
I'm about to push the branch.
Next I open the second file.
Now I can write the summary.
We need to call the search tool.
Let's dig into the parser. The problem is likely in the lexer.
I'll create the file now. Let me know if you need anything else.
I'll fetch the page. Please wait.
I will be checking the logs.
Let me explain.
Why does it fail? Let me check.
The tests pass. I still have to update the changelog.
Proceeding to step two
Working on it...
Retrying.
Lemme peek at the config.
Gimme a sec.
The folder exists. I can create the file in it now.
Starting the download now, this may take a while.
Sure, installing the package now.
Config is fine — restarting the service.
Checking whether the port is open.
Adding tests for the parser and wiring them into CI.
Time to run the tests.
On to the next file.
Now for the tests.
Next: the database migration.
Will check the logs.
The next step is to unpack the archive.
The file will now be created.
One moment.
Just a second, please.
Hang on while I look.
On it!
Right, pulling up the invoice.
Je m'en occupe tout de suite.
Хорошо, запускаю тесты.
好，马上处理。
Give me a second to look that up.
I'd like to inspect the logs first.
I've found the bug and will fix it now.
Step 1: list the files.
Let me list the files in the folder. This will show what is there.
Let me check the folder. If it is empty, I'll create the file.
Let me check if you have any backups.
I'll search for tomorrow's forecast.
I'll create a task that runs every morning.
I'll read the log and restart the service if needed.
I'll run it; that will tell me more.
I'll open the list. It holds the names.
Déjame comprobarlo.
**Let me check the directory.** 🔍
I’ll run the tests now.
Je vais d'abord lire le fichier :
Je vais créer le fichier.
Je vérifie le dossier.
Vérifions les journaux.
Ich erstelle jetzt die Datei.
Zuerst prüfe ich den Ordner.
Einen Moment bitte.
Ik ga het bestand nu aanmaken.
Ahora creo el archivo.
Voy a revisar los registros.
Revisando el directorio.
Vou criar o arquivo agora.
Adesso creo il file.
Controllo la cartella.
Teraz sprawdzę katalog.
Сейчас проверю файл.
Создаю файл.
Тепер перевірю синтаксис.
Şimdi dosyayı oluşturacağım.
Saya akan membuat file sekarang.
让我先检查目录：
我现在来创建文件。
正在搜索。
ファイルを作成します。
まずログを確認してみます。
파일을 확인하겠습니다.
Luon tiedoston nyt.
Jag skapar filen nu.
Most létrehozom azt.
Θα δημιουργήσω το αρχείο.
سأقوم بإنشاء الملف الآن.
मैं अब फ़ाइल बनाऊँगा।
"""),
    "### Step 2: Update the schema",
    "The build has three stages. " * 20 + "\n\n## Second stage",
    "The build has three stages. " * 20 + "\n\nApplying the edits now.",
    "I'll run this:\n```bash\nls\n```\nIt lists the files.",
    "I'll list them:\n```bash\nls\n```",
    "I'll do this in two steps:\n1. Read the file.\n2. Fix the typo.",
    "I'll create the file now.\n\nIt will hold the notes.",
    "The build has three stages. " * 20 + "\n\nLet me look at the second one.",
]

APOLOGIES = lines("""
I apologize for the formatting error in my last reply.
Sorry, I should have used JSON.
Apologies, wrong format.
Sorry, that should have been a tool call.
My bad, I replied in plain text.
I apologize for the misformatted message. Thank you for your patience.
Noted, JSON only from here on.
I made a formatting mistake.
Pardon me, I forgot the tool_name field.
Whoops, missing a closing brace there.
You're right, that was not valid JSON.
Oops, my last message was misformatted. Sorry about that.
Understood. I will use the correct format from now on.
My previous response was not in the required format.
Sorry, I forgot to use the tool.
Entschuldigung, das war das falsche Format.
Désolé pour le mauvais format.
Извините за неправильный формат.
抱歉，格式错误。
""")

BROKEN_OFF = [
    "Here is the script:\n```python\nfor n in",
    "The cache was stale. You can now safely delete every one of the fi",
    "1. Back up the database.\n2. Stop the service and wait for it to clo",
    "1. Back up the database.\n2.",
    "There are two causes:\n1. The cache is sta",
    "It needs flour, water,",
    "The capital of France is",
    "The three options are",
    "It worked. The",
    "It depends on whether you",
    "Do not delete the folder unless you",
    "The total comes to $",
    "The folder is safe to delete (it holds only",
    "The flag is `--for",
    "This is **very imp",
    "| Day | Bake |\n|---|---|\n| Monday | ry",
    "You can safely delete all of the files that were created before last",
    "The build has three stages. " * 20 + "\n\nEach of th",
    "The build has three stages. " * 20 + "\n\n### Why it works\n\nThe err",
    "The build has three stages. " * 20 + "\n```sh\nmake\n```\n\nThat should reso",
    '- The badge now says "Out of',
    "- Listo\n\n¿Quie",
]

ANSWERS = [
    *lines("""
Done
OK
42
Paris.
Yes it is
Nine fresh packets.
Task completed successfully.
Hello! How can I help you today?
You're welcome! 😊
The answer is forty two
It worked. The report is at /a0/usr/workdir/report.md
Saved. The best choice is plan B
Finished. Status: green
The file is called `notes.txt`
I created the file and ran the tests.
I've now fixed the bug.
I wrote the notes to notes.txt.
I think the second option is better.
I recommend rye.
I don't know.
I can't open that file.
I can see the file now.
The shelf is 30" wide
Sorry, the closing brace on line 4 is missing.
I'm an assistant that runs in Agent Zero.
I'm doing well, thanks.
I'm afraid that the server is down.
I will not delete those files.
I won't run that command.
I'll remember that.
I'll be here when you need me.
I'll be happy to help with the next part.
I'll check again if you send the new file.
I'll remind you tomorrow at nine.
I'll use metric units from now on.
If it fails again, I'll restore the backup.
Once you confirm, I'll delete the folder.
Please send me the file, and I'll take a look.
I need your password to go on.
I'll delete the folder. Is that all right?
Let me know whether I should run it.
Let me check. I found three files.
Let me think. Rye needs more water than wheat.
Let's see: two loaves and three rolls make five.
The sandbox does not let me open ports.
Running the tests shows three failures.
Baking takes about 40 minutes.
Deleting the cache fixed it.
Processing complete.
Nothing was changed.
I run inside a container.
I should mention that the backup is a week old.
I'll help you with that! The capital of France is Paris.
Cooking time: 40 minutes.
Shipping costs $5.
First place went to Ann.
Time to first byte is 120 ms.
Each browser/device keeps its own name.
Sorry, the server returned invalid JSON.
Oh no :(
I will send the report on Friday.
Sorry, I don't have a tool for that.
Sorry, I found no information on that.
Looking at the log, the cause is a full disk.
According to the log, the disk filled up at noon.
Waiting for your instructions.
Now you can log in.
Now the tests pass and the build is green.
Preheat the oven, then bake for an hour.
Your next step is to sign the form.
The note says "I'll call you back".
Sorry, I could not find that file.
Sorry, that date format is not supported.
Sorry, the JSON file has no such key.
Sorry, I forgot to use the tool earlier. The folder has three files.
I saved the list in JSON format.
Готово.
Paketteja on 9.
Poistanko myös vanhan listan?
"""),
    "The report covers:\n- Where the flour comes from",
    "Let's write a function for it:\n```python\nprint(1)\n```\nIt prints the number.",
    "Run this:\n```bash\nls\n```",
    "All set. The steps were:\n- back up the database\n- stop the service and wait for it to close",
    "Let me show you an example:\n```python\nprint(1)\n```",
    "Let me list the options:\n- rye\n- spelt",
    "The site is live.\n\nNext steps:\n1. Adding a domain\n2. Renewing the certificate",
    "Dear Ann,\n\nThe order has shipped.\n\nBest regards,\nThe bakery",
    "The total is:\n\nforty two",
    "I'll go through the stages. " + "The build has three stages. " * 20 + "\n\nThat is all there is to it.",
]

IN_DOUBT = lines("""
Ahora solo falta que reinicies el servidor.
Ich habe die Datei erstellt.
J'ai créé le fichier.
Файл створено.
我已经创建了文件。
파일을 만들었습니다.
El archivo fue creado en la
缓存已过期。你可以安全地删除所有
""")
"""Short texts in other languages. They are no steps, but nothing shows that."""
